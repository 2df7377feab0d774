! test: source build run needed gfortran
program beside
  implicit none
  integer, parameter :: n = 600
  integer :: i, r(0:n + 1)
  !$omp target teams num_teams(1)
  r(0) = 0
  !$omp distribute parallel do
  do i = 1, n
    r(i) = i
  end do
  r(n + 1) = r(n) + 1
  !$omp end target teams
  if (any(r /= [(i, i = 0, n + 1)])) error stop 1
  print '(a)', 'PASS'
end program
