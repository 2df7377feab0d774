! test: source build run needed gfortran
program constructs
  implicit none
  integer, parameter :: n = 600
  integer :: i, j, r(n, 2)
  r = 0
  !$omp target teams loop
  rows: do i = 1, n
    do j = 1, 2
      if (j == 2) cycle
      if (mod(i, 2) == 0) cycle rows
    end do
    r(i, 1) = 1
  end do rows
  !$omp target parallel do
  do 10 i = 1, n
    if (mod(i, 2) == 0) then
      cycle
    end if
  10 r(i, 2) = 1
  if (any(r(1::2, :) /= 1) .or. any(r(2::2, :) /= 0)) error stop 1
  print '(a)', 'PASS'
end program
