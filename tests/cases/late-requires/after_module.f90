! test: source run needed
module counters
  integer :: errors
  !$omp declare target(errors)
contains
  subroutine count
    !$omp target
    errors = 4
    !$omp end target
  end subroutine
end module
program p
  use counters
  !$omp requires dynamic_allocators
  call count
  !$omp target update from(errors)
  if (errors == 4) print '(a)', 'PASS'
end program
