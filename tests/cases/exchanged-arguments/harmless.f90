! test: source
! Nothing here changes roles where LLVM cannot see it.
module m
  type :: pair
    real :: left(4), right(4)
  end type
  type :: field
    real, pointer :: values(:)
  end type
contains
  subroutine step(x, y)
    real :: x(4), y(4)
    y(1) = x(2)
  end subroutine
  subroutine one(x, y)
    real :: x, y
    y = x + 1
  end subroutine
  subroutine cell(x, y)
    real :: x, y
    y = x + 1
  end subroutine
  subroutine by_value(x, y)
    real, value :: x
    real :: y
    y = x + 1
  end subroutine
  subroutine targets(x, y)
    real, target :: x(4), y(4)
    y(1) = x(2)
  end subroutine
  real function reads(x, y)
    real :: x(4), y(4)
    reads = x(1) - y(2)
  end function
  subroutine halves(both)
    type(pair) :: both
    call step(both%left, both%right)
  end subroutine
  subroutine run(a, b, c, both, u, v, n)
    real :: a(4), b(4), c(4, 2), s, t, w(2)
    type(pair) :: both
    type(field) :: u, v
    !$omp target
    do k = 1, n
      call step(a, b)
      call step(a, b)
      call step(c(:, 1), c(:, 2))
      call halves(both)
      call one(s, t)
      call one(t, s)
      call one(w(1), w(2))
      call one(w(2), w(1))
      call cell(u%values(k), v%values(k))
      call by_value(a(k), b(k))
      call by_value(b(k), a(k))
      call targets(a, b)
      call targets(b, a)
      s = reads(a, b) + reads(b, a)
    end do
    !$omp end target
  end subroutine
end module
