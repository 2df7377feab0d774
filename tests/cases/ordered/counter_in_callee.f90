! test: source build run
! A callee updates an unmapped scalar, in more iterations than one batch holds.
module m
contains
  subroutine bump(c)
    !$omp declare target
    integer, intent(inout) :: c
    c = c + 1
  end subroutine
end module
program p
  use m
  implicit none
  integer, parameter :: n = 2100000
  integer :: i, x, c
  integer, allocatable :: a(:)
  allocate (a(n)); a = 0
  c = 0
  !$omp target parallel do ordered private(x) map(tofrom: a)
  do i = 1, n
    x = i - i
    !$omp ordered
    call bump(c)
    a(i) = c + x
    !$omp end ordered
  end do
  if (a(n) == n) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', a(n)
  end if
end program
