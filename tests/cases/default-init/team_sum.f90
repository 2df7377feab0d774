! test: source run static-stack
! A `reduction` on a `teams` without a loop would need a dynamic stack, which is wrong on gfx90a.
program p
  implicit none
  type span
    integer :: low = 1
  end type
  type(span) :: g
  integer :: i, s
  s = 5
  !$omp target teams distribute private(g) reduction(+: s)
  do i = 1, 150
    s = s + i*g%low
  end do
  if (s == 11330) print '(a)', 'PASS'
end program
