! test: source
! DO CONCURRENT may hold neither an EXIT nor an atomic.
program p
  implicit none
  real :: a(4, 4)
  integer :: i, j
  a = 1
  !$omp target teams distribute parallel do
  do i = 1, 4
    do concurrent(j=1:4)
      if (a(j, i) < 0) error stop 3
      a(j, i) = 2
    end do
  end do
  if (all(a == 2)) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL'
  end if
end program
