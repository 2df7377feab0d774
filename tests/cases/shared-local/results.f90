! test: source build run needed gfortran
! A reduction's result steers the team's code, and reaches another `parallel` through a second variable.
program main
  implicit none
  integer :: i, j, total, twice, a(8, 20)
  a = 1
  !$omp target teams distribute private(total)
  do i = 1, 20
    total = 0
    !$omp parallel do reduction(+: total)
    do j = 1, 8
      total = total + a(j, i)*i
    end do
    if (total > 40) then
      !$omp parallel do
      do j = 1, 8
        a(j, i) = 2
      end do
    end if
  end do
  !$omp target teams distribute private(total, twice)
  do i = 1, 20
    total = 0
    !$omp parallel do reduction(+: total)
    do j = 1, 8
      total = total + a(j, i)
    end do
    twice = 2*total
    !$omp parallel do
    do j = 1, 8
      a(j, i) = twice
    end do
  end do
  if (sum(a) == 4480) print '(a)', 'PASS'
end program
