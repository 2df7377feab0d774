! test: source
! A conditional inside the first directive costs that loop its rewrite, but hides no declaration from the second.
subroutine kernels(a, n)
  integer :: n, i
  real :: a(n), t
  !$omp target teams distribute parallel do &
#ifdef NARROW
  !$omp thread_limit(32) &
#endif
  !$omp private(t)
  do i = 1, n
    t = i
    a(i) = t
  end do
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    t = a(i)
    a(i) = t*t
  end do
end subroutine
