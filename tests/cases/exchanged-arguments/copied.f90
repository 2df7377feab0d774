! test: source build run needed gfortran
! Public procedures keep their interfaces, on which the main program relies.
module m
  implicit none
contains
  !> Its comment stays with it.
  subroutine step(x, y, i, j)
    !$omp declare target(step)
    integer :: x(4), y(4), i, j
    y(j) = x(i) + 1
  end subroutine step

  integer function stepped(x, y, i, j)
    integer :: x(4), y(4), i, j
    y(j) = x(i) + 1
    stepped = y(j)
  end function

  subroutine run(r, i, j)
    integer :: r(2, 8), i, j, k, a(4), b(4)
    !$omp target teams distribute parallel do private(a, b)
    do k = 1, 8
      a(i) = 1
      call step(a, b, i, j)
      call step(b, a, i, j)
      call step(a, b, i, j)
      r(1, k) = b(j)
    end do
    !$omp target teams distribute parallel do private(a, b)
    do k = 1, 8
      a(i) = 1
      call step(a, b, i, j)
      if (stepped(b, a, i, j) > 0) r(2, k) = stepped(a, b, i, j)
    end do
  end subroutine
end module
program p
  use m
  interface
    subroutine like(x, y, i, j)
      integer :: x(4), y(4), i, j
    end subroutine
  end interface
  procedure(like), pointer :: chosen
  integer :: r(2, 8)
  chosen => step
  call run(r, 1 + command_argument_count(), 1 + 2*command_argument_count())
  if (all(r == 4)) print '(a)', 'PASS'
end program
