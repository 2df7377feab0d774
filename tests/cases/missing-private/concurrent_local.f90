! test: source
! `local` makes `x` private. Nothing does that for `y`.
subroutine s(a, n)
  integer :: n, i, j
  real :: a(n, n), x, y
  !$omp target teams distribute parallel do
  do i = 1, n
    do concurrent (j = 1:n) local(x)
      x = a(j, i)
      a(j, i) = x*x
    end do
    y = a(1, i)
    a(2, i) = y
  end do
end subroutine
