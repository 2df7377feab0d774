! test: source run needed gfortran
program components
  use iso_c_binding, only: c_loc, c_ptr
  implicit none
  type inner
    real :: v(3)
  end type
  type outer
    type(inner) :: parts(2)
    real :: w(3, 2)
  end type
  type(outer) :: box(9)
  integer :: i
  do i = 1, 9
    box(i)%parts(1)%v = i
  end do
  call copy(box)
  if (any(box(9)%w(:, 1) /= 9)) error stop 1
  print '(a)', 'PASS'
contains
  ! To flang, two components of one variable may overlap.
  subroutine copy(box)
    type(outer) :: box(:)
    integer :: i
    !$omp target teams distribute parallel do
    do i = 1, 9
      box(i)%w(:, 1) = box(i)%parts(1)%v
    end do
  end subroutine

  ! `c_loc` takes the array itself, and never a copy.
  subroutine locate(values, address)
    real, pointer :: values(:)
    type(c_ptr) :: address
    !$omp target
    address = c_loc(values)
    !$omp end target
  end subroutine
end program
