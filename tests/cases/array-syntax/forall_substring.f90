! test: build run needed
! Iterations read substrings that others write.
program p
  implicit none
  character(4) :: s
  integer :: i
  s = 'abcd'
  !$omp target map(tofrom: s)
  forall (i = 1:4) s(i:i) = s(5 - i:5 - i)
  !$omp end target
  if (s == 'dcba') then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', s
  end if
end program
