! test: source build run needed gfortran
program buffer
  use omp_lib
  implicit none
  integer, parameter :: n = 40
  integer :: i, j, t(4), r(n, 2)
  !$omp target teams distribute
  do i = 1, n
    block
      integer :: u(4)
      !$omp parallel
      !$omp do
      do j = 1, 4
        u(j) = i + j
      end do
      !$omp single
      r(i, 1) = u(4) - 4
      !$omp end single
      !$omp end parallel
    end block
  end do
  !$omp target teams distribute private(t) num_teams(3)
  do i = 1, n
    !$omp parallel num_threads(4)
    t(1 + omp_get_thread_num()) = i
    !$omp end parallel
    r(i, 2) = (t(1) + t(4))/2
  end do
  if (any(r /= spread([(i, i = 1, n)], 2, 2))) error stop 1
  print '(a)', 'PASS'
end program
