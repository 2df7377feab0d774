! test: build
subroutine conditional_loop(x, n)
  real :: x(n), w(4)
  integer :: i
  !$omp target teams distribute parallel do private(w)
#ifdef REVERSED
  do i = n, 1, -1
    x(i) = 0
  end do
#else
  do i = 1, n
    x(i) = 0
  end do
#endif
end subroutine

subroutine conditional_code(x, n)
  real :: x(n), w(4)
  integer :: i
  !$omp target teams distribute parallel do private(w)
  !$ do i = 1, n
  !$   x(i) = 0
  !$ end do
end subroutine

subroutine macro_in_loop(x, n)
  real :: x(n), w(4)
  integer :: i
#ifdef GPU
  !$omp target teams distribute parallel do private(w)
#endif
  do i = 1, n
#define INSIDE 1
    w(1) = i
    x(i) = w(1)
  end do
end subroutine
