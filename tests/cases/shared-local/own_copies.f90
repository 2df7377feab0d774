! test: source build run gfortran
! Each inner loop has its own `c`, although the team has one too: nothing is shared, and nothing is made serial.
program main
  implicit none
  integer :: i, j, c, a(8, 5)
  !$omp target teams distribute private(c)
  do i = 1, 5
    !$omp parallel do private(c)
    do j = 1, 8
      c = i + j
      a(j, i) = c
    end do
    !$omp parallel do private(c)
    do j = 1, 8
      c = a(j, i)
      a(j, i) = 2*c
    end do
  end do
  if (sum(a) == 600) print '(a)', 'PASS'
end program
