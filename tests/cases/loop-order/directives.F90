! test: build
subroutine lanes(a, n)
  real :: a(n, n)
  integer :: n, i, j
  !$omp target teams distribute parallel do simd safelen(4)
  do j = 1, n
    do i = 1, n
      a(i, j) = 0
    end do
  end do
end subroutine

subroutine guarded(a, n)
  real :: a(n, n)
  integer :: n, i, j
#ifdef GPU
  !$omp target teams distribute parallel do
#endif
  do j = 1, n
    do i = 1, n
      a(i, j) = 0
    end do
  end do
end subroutine

subroutine strict(a, n)
  real :: a(n, n)
  integer :: n, i, j
  !$omp target defaultmap(tofrom: scalar)
  !$omp teams distribute parallel do
  do j = 1, n
    do i = 1, 64
      a(i, j) = 0
    end do
  end do
  !$omp end target
end subroutine
