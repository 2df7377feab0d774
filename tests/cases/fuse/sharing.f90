! test: build
subroutine one_private(a, b, t, n)
  real :: a(n), b(n), t
  integer :: n, i
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    t = a(i)
    a(i) = t*t
  end do
  !$omp target teams distribute parallel do
  do i = 1, n
    b(i) = t
  end do
end subroutine

subroutine device_bound(a, b, n)
  real :: a(n), b(n), t
  integer :: n, i
  integer, save :: last
  !$omp declare target(last)
  !$omp target teams distribute parallel do
  do i = 1, last
    a(i) = 0
  end do
  !$omp target teams distribute parallel do
  do i = 1, last
    b(i) = 0
  end do
end subroutine
