! test: source run needed gfortran spmd
program main
  implicit none
  integer :: i, total, b(20)
  total = 0
  !$omp target teams map(total) reduction(+: total)
  !$omp distribute
  do i = 1, 20
    b(i) = i
  end do
  !$omp distribute parallel do reduction(+: total)
  do i = 1, 20
    total = total + i
  end do
  !$omp end target teams
  if (total == 210 .and. sum(b) == 210) print '(a)', 'PASS'
end program
