! test: source build run needed gfortran
module steps
  implicit none
  type :: stepper
    integer :: by = 1
  contains
    procedure, nopass :: go => step
  end type
contains
  subroutine step(x, y, i, j)
    !$omp declare target
    integer :: x(4), y(4), i, j
    y(j) = x(i) + 1
  end subroutine
  integer function stepped(x, y, i, j)
    !$omp declare target
    integer :: x(4), y(4), i, j
    y(j) = x(i) + 1
    stepped = y(j)
  end function
  elemental subroutine each(x, y)
    !$omp declare target
    integer, intent(in) :: x
    integer, intent(out) :: y
    y = x + 1
  end subroutine
end module
! file: steps.f90
program p
  use steps
  implicit none
  integer :: r(3, 8), i, j, k, t, a(4), b(4)
  type(stepper) :: s
  i = 1 + command_argument_count()
  j = 1 + 2*command_argument_count()
  !$omp target teams distribute parallel do private(a, b, t)
  do k = 1, 8
    a(i) = 1
    !dir$ forceinline
    call step(a, b, i, j)
    if (k > 0) call s%go(b, a, i, j)
    block
      !dir$ noinline
      call step(a, b, i, j)
    end block
    r(1, k) = b(j)
    a(i) = 1
    !dir$ forceinline
    do t = 1, 1
      r(2, k) = stepped(a, b, i, j); r(2, k) = stepped(b, a, i, j)
      r(2, k) = stepped(a, b, i, j)
    end do
    a(i) = 1
    call each(a(i:i), b(j:j))
    call each(b(i:i), a(j:j))
    call each(a(i:i), b(j:j))
    r(3, k) = b(j)
  end do
  if (all(r == 4)) print '(a)', 'PASS'
end program
