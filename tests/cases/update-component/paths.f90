! test: source build run needed
module m
  type :: field
    real, pointer :: values(:)
    real :: fixed(4)
  end type
  type :: state
    type(field), allocatable :: fields(:)
    type(field), pointer :: one
    type(field) :: inline
  end type
contains
  subroutine enter(x)
    real :: x(4)
    x = 1
    !$omp target enter data map(to: x)
    x = 3
  end subroutine
  subroutine twice(x)
    real :: x(4)
    !$omp target map(x)
    x(2) = 2*x(2)
    !$omp end target
  end subroutine
end module
program p
  use m
  type(state), allocatable :: q(:)
  real :: plain(4)
  integer :: i = 2
  allocate (q(2))
  allocate (q(1)%fields(0:2), q(2)%one)
  allocate (q(1)%fields(i)%values(4))
  call enter(q(1)%fields(i)%values)
  call enter(q(2)%one%fixed)
  call enter(plain)
  !$omp target update to(q(1)%fields(i)%values, plain, q(2)%one%fixed)
  call twice(q(1)%fields(i)%values)
  call twice(q(2)%one%fixed)
  !$omp target update from(q(1) % fields(i) % values(2:3)) &
  !$omp& from(q(2)%one%fixed) if(i > 0)
  if (q(1)%fields(i)%values(2) == 6 .and. q(2)%one%fixed(2) == 6) print '(a)', 'PASS'
end program
