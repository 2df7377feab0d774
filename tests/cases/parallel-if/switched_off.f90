! test: source build run needed gfortran
program switched_off
  implicit none
  integer, parameter :: n = 600
  integer :: i, r(n), t(2), entries
  integer(8) :: threads
  logical :: on
  r = 0
  entries = 0
  threads = 8
  on = .false.
  !$omp target teams distribute parallel do if(parallel: on) num_threads(threads)
  do i = 1, n
    r(i) = r(i) + 1
  end do
  !$omp target teams distribute parallel do if(on) num_teams(3) private(t)
  do i = 1, n
    t(1) = r(i)
    r(i) = t(1) + 1
  end do
  !$omp target teams distribute parallel do if(.not. on) private(t)
  do i = 1, n
    t(1) = r(i)
    r(i) = t(1) + 1
  end do
  !$omp target map(tofrom: entries)
  !$omp parallel if(on)
  !$omp atomic update
  entries = entries + 1
  !$omp end parallel
  !$omp end target
  if (any(r /= 3) .or. entries /= 1) error stop 1
  print '(a)', 'PASS'
end program
