! test: build run
! A subtotal under `default(private)` would crash flang.
program m
  real :: a(8), t(2), s
  integer :: i
  a = 1; s = 0
  !$omp target teams distribute parallel do default(private) shared(a) private(t) reduction(+: s)
  do i = 1, 8
    t(1) = a(i); t(2) = 1
    s = s + t(1) + t(2)
  end do
  if (s == 16) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', s
  end if
end program
