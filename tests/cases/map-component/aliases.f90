! test: source build run needed gfortran
! A pointer component is aimed at other components in turn, by each kind of directive.
program aliases
  implicit none
  type field
    real, pointer :: values(:) => null()
  end type
  type(field), allocatable :: q(:)
  real :: total(4)
  allocate (q(3))
  !$omp target enter data map(to: q)
  allocate (q(1)%values(4), source=1.0)
  allocate (q(2)%values(0:8), source=2.0)
  !$omp target enter data map(to: q(1)%values)
  !$omp target enter data map(to: q(2)%values)
  q(3)%values => q(1)%values
  !$omp target enter data map(alloc: q(3)%values)
  call add_up(total(1))
  q(3)%values => q(2)%values
  !$omp target data map(alloc: q(3)%values)
  call add_up(total(2))
  !$omp end target data
  q(3)%values => q(2)%values(3:5)
  !$omp target map(to: q(3)%values) map(from: total(3:3))
  total(3) = sum(q(3)%values)
  !$omp end target
  ! The new array takes the old one's place on the device, but not on the host.
  q(3)%values => q(1)%values
  !$omp target enter data map(alloc: q(3)%values)
  !$omp target exit data map(delete: q(1)%values)
  allocate (q(1)%values(4), source=5.0)
  !$omp target enter data map(to: q(1)%values)
  q(3)%values => q(1)%values
  !$omp target enter data map(alloc: q(3)%values)
  call add_up(total(4))
  if (all(total == [4, 18, 6, 20]) .and. associated(q(3)%values, q(1)%values)) print '(a)', 'PASS'
contains
  subroutine add_up(total)
    real :: total
    !$omp target map(from: total)
    total = sum(q(3)%values)
    !$omp end target
  end subroutine
end program
