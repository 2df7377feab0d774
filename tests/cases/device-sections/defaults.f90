! test: source
subroutine private_by_default(x)
  use absent, only: unknown
  integer :: x(2), t
  !$omp target
  !$omp parallel sections default(private) shared(x)
  t = 1
  x(1) = t
  !$omp section
  t = unknown
  x(2) = t
  !$omp end parallel sections
  !$omp end target
end subroutine
