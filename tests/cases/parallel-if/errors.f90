! test: source
subroutine errors()
  logical, external :: toss
  !$omp target parallel if(parallel: toss())
  !$omp end target parallel
end subroutine
