! test: source build run needed -DGPU
! The types are out of sight where the components are mapped, and the clauses choose a device.
module kinds
  integer, parameter :: wp = kind(1d0)
  type, public :: cell
    integer :: n
  end type
  type, private :: secret
    integer :: n
  end type
  type grid
    type(cell), allocatable :: cells(:)
    type(secret), allocatable :: secrets(:)
    real(wp), allocatable :: x(:, :), y(:)
  end type
  type(grid), allocatable :: g(:)
  !$omp declare target(g)
end module
program hidden_types
  use kinds, only: g
  implicit none
  integer :: sizes(4), i, gpu
  logical :: offloads
  allocate (g(2))
  !$omp target enter data map(to: g)
  allocate (g(2)%cells(3), g(2)%secrets(4), g(2)%x(5, 2), g(2)%y(6))
  gpu = 0
  offloads = .true.
  i = 2
  !$omp target enter data map(to: g(i)%cells, g(i)%secrets) device(gpu) if(offloads) nowait
  !$omp taskwait
#ifdef GPU
  !$omp target enter data map(to: g(i)%y)
#endif
  !$omp target data map(g(i)%x) map(from: sizes)
  i = 1
  !$omp target
  sizes(1) = size(g(2)%cells)
  sizes(2) = size(g(2)%secrets)
  sizes(3) = size(g(2)%x)
  sizes(4) = size(g(2)%y)
  g(2)%x(5, 2) = 7
  !$omp end target
  !$omp end target data
  if (all(sizes == [3, 4, 10, 6]) .and. g(2)%x(5, 2) == 7) print '(a)', 'PASS'
end program
