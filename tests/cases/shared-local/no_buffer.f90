! test: source
subroutine in_procedure(x)
  use omp_lib
  integer :: x(4), part(4)
  !$omp declare target
  !$omp parallel num_threads(4)
  part(omp_get_thread_num() + 1) = 1
  !$omp end parallel
  x(1) = part(1) + part(4)
end subroutine

subroutine default_values(x)
  use omp_lib
  type tally
    integer :: part(4) = 0
  end type
  type(tally) :: own
  integer :: x(4)
  !$omp target teams private(own)
  !$omp parallel num_threads(4)
  own%part(omp_get_thread_num() + 1) = 1
  !$omp end parallel
  x(1) = own%part(1)
  !$omp end target teams
end subroutine
