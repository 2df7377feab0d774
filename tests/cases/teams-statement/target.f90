! test: source build run needed gfortran spmd
! The count would go up once for each thread. The last kernel's store is the same on all of them.
program main
  implicit none
  integer :: j, k, calls, other, tally(0:1), a(8)
  real :: x
  calls = 0
  x = 1
  other = 1
  tally = 0
  !$omp target map(tally) thread_limit(1024)
  do k = 1, 3000 ! wavefronts that share a SIMD drift apart here
    x = 0.5*x + k
  end do
  tally(other) = int(x)
  tally(calls) = tally(calls) + 1
  !$omp parallel do num_threads(1024)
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
  if (calls == 1 .and. tally(0) == 1 .and. sum(a) == 77) print '(a)', 'PASS'
end program
