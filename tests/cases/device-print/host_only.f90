! test: build
! A procedure has no buffer, and an implied DO no size.
subroutine check(x)
  !$omp declare target
  real :: x
  if (x < 0) print *, x
end subroutine
subroutine s(a, n)
  integer :: n, k
  real :: a(n)
  !$omp target
  print *, (a(k), k = 1, n)
  !$omp end target
end subroutine
