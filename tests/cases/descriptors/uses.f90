! test: build
module state
  real, allocatable :: resident(:)
  !$omp declare target(resident)
contains
  real function first()
    !$omp declare target
    first = resident(1)
  end function
end module

subroutine called(n)
  use state
  integer :: n, i
  !$omp target teams distribute parallel do
  do i = 2, n
    resident(i) = first()
  end do
end subroutine

subroutine lent(a, n)
  real, allocatable, target :: a(:)
  integer :: n, i
  !$omp target data use_device_addr(a)
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = 0
  end do
  !$omp end target data
end subroutine

subroutine hidden(a, n, loc)
  real, allocatable, target :: a(:)
  integer :: n, i, loc
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = loc
  end do
end subroutine
