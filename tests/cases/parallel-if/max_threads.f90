! test: source build run gfortran
! A procedure gets no more threads than it would without the clause.
module m
  use omp_lib
contains
  subroutine probe(n, most, got)
    !$omp declare target
    integer :: n, most, got
    most = omp_get_max_threads()
    !$omp parallel if(n > 100)
    if (omp_get_thread_num() == 0) got = omp_get_num_threads()
    !$omp end parallel
  end subroutine
end module
program p
  use m
  implicit none
  integer :: most, got
  call probe(1000, most, got)
  if (got <= most) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', got, most
  end if
end program
