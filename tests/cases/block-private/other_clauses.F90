! test: source
subroutine in_another_clause(x, n)
  integer :: x(n), i, t
  !$omp target teams distribute parallel do private(t) num_threads(t)
  do i = 1, n
    t = i
    x(i) = t
  end do
end subroutine

subroutine seen_by_caller(x, n, t)
  integer :: x(n), i, t
#ifdef GPU
  !$omp target teams distribute parallel do private(t)
#endif
  do i = 1, n
    t = i
    x(i) = t
  end do
end subroutine
