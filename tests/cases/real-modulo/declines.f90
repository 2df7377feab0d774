! test: source
subroutine declines(x, huge)
  !$omp declare target
  real :: x, huge
  huge = mod(x, 2.0)
  !$omp simd
  do i = 1, int(mod(x, 2.0))
  end do
end subroutine
subroutine hidden(x, sign)
  !$omp declare target
  real :: x, sign
  x = mod(x, 2.0)
end subroutine
