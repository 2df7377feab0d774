-- Add to init.lua: diagnostics, hover text and code actions, and a rewrite on each save.
local config = { name = "offlift", cmd = { "offlift", "lsp" } }
local client

vim.api.nvim_create_autocmd("FileType", {
  pattern = "fortran",
  callback = function(event)
    if vim.lsp.start then
      vim.lsp.start(config)
    else -- Neovim 0.7
      client = client or vim.lsp.start_client(config)
      vim.lsp.buf_attach_client(event.buf, client)
    end
    vim.api.nvim_create_autocmd("BufWritePre", {
      buffer = event.buf,
      callback = function()
        (vim.lsp.buf.format or vim.lsp.buf.formatting_sync)()
      end,
    })
  end,
})
