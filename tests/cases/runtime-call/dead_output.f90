! test: source build run
! Output after a jump may be dead code, which the link drops.
program m
  logical, parameter :: debug = .false.
  real :: a(8)
  integer :: i
  !$omp target teams distribute parallel do map(from: a)
  do i = 1, 8
    a(i) = 2
    if (.not. debug) cycle
    print *, i
  end do
  if (all(a == 2)) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL'
  end if
end program
