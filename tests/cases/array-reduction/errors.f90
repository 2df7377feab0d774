! test: source
subroutine errors()
  complex :: waves(2)
  !$omp target parallel reduction(+: waves)
  waves(1) = waves(1) + 1
  !$omp end target parallel
end subroutine
