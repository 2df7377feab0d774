" Add to .vimrc: rewrite the buffer on each save.
function! s:Offlift() abort
  let before = getline(1, '$')
  let command = 'offlift fix --stdin-filename=' . shellescape(expand('%:p')) . ' - 2>/dev/null'
  let after = systemlist(command, before + [''])
  if v:shell_error == 0 && after !=# before
    call setline(1, after)
    silent! call deletebufline('%', len(after) + 1, '$')
  endif
endfunction

augroup offlift
  autocmd!
  autocmd BufWritePre * if &filetype ==# 'fortran' | call s:Offlift() | endif
augroup END
