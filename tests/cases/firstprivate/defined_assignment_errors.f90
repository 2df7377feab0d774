! test: source
! A thread's own copy cannot be made with `=`, which a GENERIC statement defines. That for another type does no harm.
module m
  type t
    real :: v
  end type
  type other
    real :: v
  end type
  generic :: assignment(=) => halve
contains
  subroutine halve(l, r)
    type(t), intent(out) :: l
    type(t), intent(in) :: r
    l%v = r%v/2
  end subroutine
  subroutine work(a, x, y)
    real :: a(8)
    type(t) :: x
    type(other) :: y
    integer :: i
    !$omp target teams distribute parallel do firstprivate(x)
    do i = 1, 8
      x%v = x%v + 1
      a(i) = x%v
    end do
    !$omp target teams distribute parallel do firstprivate(y)
    do i = 1, 8
      y%v = y%v + 1
      a(i) = y%v
    end do
  end subroutine
end module
