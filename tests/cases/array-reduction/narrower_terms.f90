! test: source build run needed
! The sum of the two terms overflows their own kind.
subroutine tally(h, m, a, b)
  implicit none
  integer :: m, i, a(4), b(4)
  integer(8) :: h(m)
  !$omp target teams distribute parallel do reduction(+: h)
  do i = 1, 4
    h(1) = h(1) + a(i) + b(i)
  end do
end subroutine
program p
  implicit none
  integer(8) :: h(2)
  integer :: a(4)
  h = 0; a = 2000000000
  call tally(h, 2, a, a)
  if (h(1) == 16000000000_8) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', h
  end if
end program
