! test: source build run needed gfortran
program tasks
  implicit none
  integer, parameter :: n = 600
  integer :: i, r(n), own, by_value, first, second
  by_value = 1
  !$omp target map(from: first, second)
  !$omp task depend(out: first) shared(first)
  by_value = by_value + 1
  first = by_value
  !$omp end task
  !$omp task depend(in: first) shared(first, second)
  second = first + by_value
  !$omp end task
  !$omp taskwait
  !$omp end target

  !$omp target map(from: r)
  !$omp parallel masked taskloop private(own) num_threads(4) grainsize(8)
  do i = 1, n
    own = i
    r(i) = own
  end do
  !$omp end target
  if (first /= 2 .or. second /= 3) error stop 1
  if (any(r /= [(i, i = 1, n)])) error stop 2
  print '(a)', 'PASS'
end program
