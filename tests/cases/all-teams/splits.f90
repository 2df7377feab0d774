! test: build
subroutine conditional(a, b, n)
  real :: a(n), b(n), t
  integer :: n, i
  !$omp target if(n > 9)
  !$omp parallel do
  do i = 1, n
    a(i) = 0
  end do
  !$omp parallel do
  do i = 1, n
    b(i) = a(1)
  end do
  !$omp end target
end subroutine

subroutine pointed(a, b, n)
  real :: a(n)
  real, pointer :: b(:)
  integer :: n, i
  !$omp target
  !$omp parallel do
  do i = 1, n
    a(i) = 0
  end do
  !$omp parallel do
  do i = 1, n
    b(i) = a(1)
  end do
  !$omp end target
end subroutine

subroutine shifted(a, b, n)
  real :: a(n), b(n), t
  integer :: n, i
  !$omp target
  !$omp parallel do
  do i = 1, n
    a(i) = i
  end do
  a(2:) = a(:n - 1)
  !$omp end target
end subroutine
