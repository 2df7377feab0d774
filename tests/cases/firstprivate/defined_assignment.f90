! test: source build run
! The copy must not call the defined assignment.
module m
  type t
    real :: v
  end type
  interface assignment(=)
    module procedure halve
  end interface
contains
  subroutine halve(l, r)
    !$omp declare target
    type(t), intent(out) :: l
    type(t), intent(in) :: r
    l%v = r%v/2
  end subroutine
end module
program p
  use m
  implicit none
  type(t) :: x
  real :: a(1)
  x%v = 8
  !$omp target firstprivate(x) map(from: a)
  a(1) = x%v
  !$omp end target
  if (a(1) == 8) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', a
  end if
end program
