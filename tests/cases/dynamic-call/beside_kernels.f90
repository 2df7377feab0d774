! test: build run needed
! A procedure makes a type-bound call on the host, and holds two kernels in a data region.
module grids
  type grid
    integer :: n = 0
  contains
    procedure :: cells
  end type
contains
  pure integer function cells(g)
    class(grid), intent(in) :: g
    cells = g%n
  end function
end module
! file: grids.f90
module fills
  use grids
contains
  subroutine fill(g, a, shift)
    class(grid), intent(in) :: g
    real, intent(out) :: a(:)
    real, optional :: shift
    real :: b(g%cells())
    integer :: i
    !$omp target data map(alloc: b)
    !$omp target teams distribute parallel do
    do i = 1, g%cells()
      ! The comment moves too.
      b(i) = i
    end do
    select type (g)
    type is (grid)
      !$omp target teams distribute parallel do map(from: a)
      do i = 1, size(b)
        a(i) = g%n/5*b(i)
        if (present(shift)) a(i) = a(i) + shift
      end do
    end select
    !$omp end target data
  end subroutine
end module
program p
  use fills
  real :: a(10)
  call fill(grid(10), a)
  if (sum(a) == 110) print '(a)', 'PASS'
end program
