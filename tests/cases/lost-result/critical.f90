! test: source
subroutine visit(visits)
  !$omp declare target
  integer :: visits
  !$omp critical
  visits = visits + 1
  !$omp end critical
end subroutine
