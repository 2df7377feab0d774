! test: source
subroutine errors()
  integer(8) :: aligned_pool
  real :: t
  !$omp target parallel private(t) allocate(aligned_pool: t)
  !$omp end target parallel
end subroutine
