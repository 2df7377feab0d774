! test: source
subroutine errors(a, t, n)
  use absent
  integer :: n, i
  real :: a(n), t(2), x
  !$omp target parallel do default(firstprivate) shared(a)
  do i = 1, n
    t(1) = a(i)
    a(i) = t(1) + t(2)
  end do
  ! `unknown` may come from the module, so the clause stays.
  !$omp target parallel do default(private) shared(a, n)
  do i = 1, n
    unknown = a(i)
    x = unknown
    a(i) = x
  end do
end subroutine
