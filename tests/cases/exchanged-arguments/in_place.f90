! test: source build run needed gfortran
! Private procedures: two calls, two wrappers, a generic, and one call whose arguments change places.
module m
  implicit none
  private
  public :: run
  interface either
    module procedure of_reals, of_integers
  end interface
contains
  subroutine step(x, y, i, j)
    integer, intent(in) :: x(4), i, j
    integer, intent(inout) :: y(4)
    y(j) = x(i) + 1
  end subroutine
  subroutine inner(x, y, i, j)
    integer :: x(:), y(:), i, j
    y(j) = x(i) + 1
  end subroutine
  subroutine forth(p, q, i, j)
    integer :: p(4), q(4), i, j
    call inner(p, q, i, j)
  end subroutine
  subroutine back(p, q, i, j)
    integer :: p(4), q(4), i, j
    call inner(y=p, x=q, i=i, j=j)
  end subroutine
  subroutine of_reals(x, y, i, j)
    real :: x(4), y(4)
    integer :: i, j
    y(j) = x(i) + 1
  end subroutine
  subroutine of_integers(x, y, i, j)
    integer :: x(4), y(4), i, j
    y(j) = x(i) + 1
  end subroutine
  subroutine column(x, y, i, j)
    integer :: x(4), y(4), i, j
    y(j) = x(i) + 1
  end subroutine
  subroutine run(r, i, j)
    integer :: r(4, 8), i, j, k, t, a(4), b(4), c(4, 2)
    !$omp target teams distribute parallel do private(a, b, c, t)
    do k = 1, 8
      a(i) = 1
      call step(a, b, i, j)
      call step(b, a, i, j)
      call step(a, b, i, j)
      r(1, k) = b(j)
      a(i) = 1
      call forth(a, b, i, j)
      call back(a, b, i, j)
      call forth(a, b, i, j)
      r(2, k) = b(j)
      a(i) = 1
      call either(a, b, i, j)
      associate (same => b)
        call either(same, a, i, j)
      end associate
      call either(a, b, i, j)
      r(3, k) = b(j)
      c(i, 1) = 1
      do t = 0, 2
        call column(c(1, 1 + mod(t, 2)), c(1, 2 - mod(t, 2)), i, j)
      end do
      r(4, k) = c(j, 2)
    end do
  end subroutine
end module
program p
  use m
  integer :: r(4, 8)
  call run(r, 1 + command_argument_count(), 1 + 2*command_argument_count())
  if (all(r == 4)) print '(a)', 'PASS'
end program
