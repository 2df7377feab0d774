! test: source build run needed gfortran spmd
! The count would go up once for each thread. The last kernel's store is the same on all of them.
program main
  implicit none
  integer :: j, calls, a(8)
  calls = 0
  !$omp target map(calls)
  calls = calls + 1
  !$omp parallel do
  do j = 1, 8
    a(j) = j
  end do
  !$omp end target
  !$omp target map(calls)
  !$omp parallel
  !$omp do
  do j = 1, 8
    a(j) = 2*a(j)
  end do
  !$omp end parallel
  calls = calls + 1
  !$omp end target
  !$omp target
  a(1) = 0
  !$omp parallel do
  do j = 2, 8
    a(j) = a(j) + 1
  end do
  !$omp end target
  if (calls == 2 .and. sum(a) == 77) print '(a)', 'PASS'
end program
