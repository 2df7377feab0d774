! test: source
subroutine ends_loop(x, n)
  integer :: x(n), i
  !$omp declare target
  do 10 i = 1, n
10 if (x(i) < 0) stop 1
end subroutine
