! test: source build run needed
! flang reads the no-break space in the directive as a blank.
program p
  integer :: i, k
  k = 0
  !$omp target parallel do ordered num_threads(4) map(tofrom: k)
  do i = 1, 8
    !$omp ordered
    k = 10*k + i
    !$omp end ordered
  end do
  if (k == 12345678) then
    print "(a)", "PASS"
  else
    print *, "FAIL", k
  end if
end program
