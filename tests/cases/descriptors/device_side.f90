! test: build run
module state
  implicit none
  real(8), allocatable, target :: x(:), y(:)
  real(8), pointer :: global(:) => null()
  !$omp declare target(x, y, global)
end module

program device_side
  use state
  implicit none
  real(8), pointer :: local(:)
  real(8) :: sums(64)
  integer :: i

  allocate (x(64), source=1d0)
  allocate (y(64), source=2d0)
  global => x
  local => x
  !$omp target enter data map(always, to: x, y)
  !$omp target enter data map(to: global, local)
  !$omp target
  global => y
  local => y
  !$omp end target
  !$omp target teams distribute parallel do map(from: sums)
  do i = 1, 64
    sums(i) = global(i) + 10*local(i)
  end do
  if (any(sums /= 22)) stop 1

  !$omp target data use_device_addr(x)
  call double(x)
  !$omp end target data
  !$omp target update from(x)
  if (any(x /= 2)) stop 2
  print '(a)', 'PASS'
contains
  subroutine double(a)
    real(8) :: a(:)
    integer :: i
    !$omp target teams distribute parallel do has_device_addr(a)
    do i = 1, size(a)
      a(i) = 2*a(i)
    end do
  end subroutine
end program
