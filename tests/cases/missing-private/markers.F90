! test: source
! A line that a message names is the one that the markers give.
# 100 "original.fpp"
subroutine kernel(a, n)
  real :: a(n), t
  !$omp target teams distribute parallel do
  do i = 1, n
    t = a(i)
    a(i) = t*t
  end do
end subroutine
