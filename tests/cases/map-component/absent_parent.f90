! test: source build run needed
program main
  type cell
    integer :: tag
    real :: fixed(4)
    real, allocatable :: values(:)
  end type
  type(cell), allocatable :: q(:), r(:)
  allocate (q(2), r(2))
  allocate (q(2)%values(4))
  q%tag = 7
  r%tag = 7
  !$omp target map(from: q(2)%values)
  q(2)%values(1) = 5
  !$omp end target
  !$omp target map(from: q(1)%fixed)
  q(1)%fixed(1) = 6
  !$omp end target
  !$omp target enter data map(alloc: r(2)%fixed)
  !$omp target map(alloc: r(2)%fixed)
  r(2)%fixed(1) = 8
  !$omp end target
  !$omp target exit data map(from: r(2)%fixed)
  if (all([q%tag, r%tag] == 7) .and. all([q(2)%values(1), q(1)%fixed(1), r(2)%fixed(1)] == [5, 6, 8])) print '(a)', 'PASS'
end program
