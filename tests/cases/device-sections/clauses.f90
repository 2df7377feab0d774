! test: source run needed gfortran
program main
  implicit none
  integer :: total, last, t, seen(8), i
  total = 10
  !$omp target parallel map(total, last) num_threads(8)
  !$omp sections reduction(+: total) lastprivate(last) private(t)
  !$omp section
  t = 1
  total = total + t
  last = 1
  !$omp section
  total = total + 2
  last = 2
  !$omp end sections
  !$omp do
  do i = 1, 8
    seen(i) = total + last
  end do
  !$omp end target parallel
  t = 3
  !$omp target map(total, last)
  !$omp parallel sections firstprivate(t)
  t = t + 1
  total = t
  !$omp section
  last = 0
  !$omp end parallel sections
  !$omp end target
  if (all(seen == 15) .and. total == 4 .and. last == 0) print '(a)', 'PASS'
end program
