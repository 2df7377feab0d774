! test: source
subroutine errors()
  integer :: total
  !$omp target
  !$omp taskgroup task_reduction(+: total)
  !$omp task in_reduction(+: total)
  total = total + 1
  !$omp end task
  !$omp end taskgroup
  !$omp end target
end subroutine
