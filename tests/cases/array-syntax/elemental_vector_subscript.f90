! test: source build run
! An elemental subroutine updates the elements that a vector subscript names.
module m
contains
  elemental subroutine add(x, d)
    !$omp declare target
    real, intent(inout) :: x
    real, intent(in) :: d
    x = x + d
  end subroutine
end module
program p
  use m
  implicit none
  real :: a(4), b(2)
  integer :: idx(2)
  a = 0; b = 1; idx = [4, 2]
  !$omp target map(tofrom: a)
  call add(a(idx), sum(b))
  !$omp end target
  if (all(a == [0, 2, 0, 2])) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', a
  end if
end program
