! test: build run needed
! A submodule sees its parent's defined assignment.
module m
  implicit none
  type base
    real :: v
  end type
  type, extends(base) :: t
  contains
    procedure :: twice
    generic :: assignment(=) => twice
  end type
  interface
    module subroutine run(x, y)
      type(t) :: x, y
    end subroutine
  end interface
contains
  subroutine twice(l, r)
    !$omp declare target
    class(t), intent(inout) :: l
    type(t), intent(in) :: r
    l%v = 2*r%v
  end subroutine
end module
submodule (m) s
contains
  module subroutine run(x, y)
    type(t) :: x, y
    !$omp target map(tofrom: x, y)
    x = y
    !$omp end target
  end subroutine
end submodule
program p
  use m
  type(t) :: x, y
  x%v = 0; y%v = 1
  call run(x, y)
  if (x%v == 2) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', x%v
  end if
end program
