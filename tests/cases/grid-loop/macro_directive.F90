! test: build
! A macro that stands for a directive hides nothing that a callee does, so the grid is sized as usual.
#define GPU_ROUTINE(name) !$omp declare target
module m
contains
  subroutine inner(x)
    GPU_ROUTINE(inner)
    real :: x
    x = 2*x
  end subroutine
  subroutine outer(x)
    GPU_ROUTINE(outer)
    real :: x
    call inner(x)
  end subroutine
end module
! file: m.F90
subroutine s(a, n)
  use m
  integer :: n, i
  real :: a(n)
  !$omp target teams distribute parallel do
  do i = 1, n
    call outer(a(i))
  end do
end subroutine
