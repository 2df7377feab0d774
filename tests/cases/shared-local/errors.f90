! test: source
subroutine errors()
  use omp_lib
  integer :: t(0:4), r
  !$omp target teams private(t)
  !$omp parallel num_threads(4)
  t(1 + omp_get_thread_num()) = 1
  !$omp end parallel
  r = t(4)
  !$omp end target teams
end subroutine
