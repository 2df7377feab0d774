! test: source build run needed
! The data moves at every depth, and for each element of an array of records.
program p
  implicit none
  type field
    real(8), allocatable :: u(:), unused(:)
  end type
  type state
    real(8) :: dt
    type(field), allocatable :: fields(:)
  end type
  type(state) :: s
  integer :: k
  allocate (s%fields(0:1))
  !$omp target enter data map(to: s, s%fields)
  do k = 0, 1
    allocate (s%fields(k)%u(3), source=0d0)
    !$omp target enter data map(to: s%fields(k)%u)
    s%fields(k)%u = 5 + k
  end do
  s%dt = 2
  !$omp target update to(s)
  !$omp target map(alloc: s)
  s%fields(1)%u(2) = s%dt*s%fields(0)%u(1)
  !$omp end target
  !$omp target update from(s)
  if (all(s%fields(1)%u == [6, 10, 6])) print '(a)', 'PASS'
end program
