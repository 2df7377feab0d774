! test: source
! Each procedure has a reason to be kept out of line instead.
subroutine outside(x, y)
  real :: x(4), y(4)
  y(1) = x(2)
end subroutine
module neighbour
contains
  subroutine next_door(x, y)
    real :: x(4), y(4)
    y(1) = x(2)
  end subroutine
end module
module m
  use neighbour
  real :: global(4)
  type :: box
  contains
    procedure, nopass :: bound
  end type
contains
  subroutine counts(x, y)
    real :: x(4), y(4)
    integer :: calls = 0
    calls = calls + 1
    y(1) = x(2)
  end subroutine
  subroutine whole(x, y)
    real :: x(:), y(:)
    y = 2*x
  end subroutine
  subroutine names_it(y, first)
    real :: y(4)
    logical :: first
    if (first) then
      y(1) = global(2)
    else
      y(2) = 0
    end if
  end subroutine
  recursive subroutine again(x, y, n)
    real :: x(4), y(4)
    y(n) = x(n)
    if (n > 1) call again(x, y, n - 1)
  end subroutine
  subroutine bound(x, y)
    real :: x(4), y(4)
    y(1) = x(2)
  end subroutine
  subroutine named(x, y) bind(c)
    real :: x(4), y(4)
    y(1) = x(2)
  end subroutine
  subroutine entered(x, y)
    real :: x(4), y(4)
    entry side_door(x, y)
    y(1) = x(2)
  end subroutine
  subroutine run(a, b, it)
    real :: a(4), b(4)
    type(box) :: it
    !$omp target
    call outside(a, b)
    call outside(b, a)
    call unseen(a, b)
    call unseen(b, a)
    call next_door(a, b)
    call next_door(b, a)
    call counts(a, b)
    call counts(b, a)
    call whole(a, b)
    call whole(b, a)
    call names_it(global, .false.)
    call names_it(a, .true.)
    call again(a, b, 2)
    call again(b, a, 2)
    call it%bound(a, b)
    call it%bound(b, a)
    call named(a, b)
    call named(b, a)
    call entered(a, b)
    call entered(b, a)
    !$omp end target
  end subroutine
end module
module parent
  private
  interface
    module subroutine elsewhere()
    end subroutine
  end interface
contains
  subroutine inherited(x, y)
    real :: x(4), y(4)
    y(1) = x(2)
  end subroutine
  subroutine run(a, b)
    real :: a(4), b(4)
    !$omp target
    call inherited(a, b)
    call inherited(b, a)
    !$omp end target
  end subroutine
end module
