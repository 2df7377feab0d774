! test: source build run gfortran
! A dummy argument is first-private in an orphaned task.
module m
contains
  subroutine work(x, r)
    !$omp declare target
    integer :: x, r
    !$omp task shared(r)
    x = x + 1
    r = x
    !$omp end task
  end subroutine
end module
program p
  use m
  implicit none
  integer :: v(2)
  v = [1, 0]
  !$omp target map(tofrom: v)
  call work(v(1), v(2))
  !$omp taskwait
  !$omp end target
  if (all(v == [1, 2])) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', v
  end if
end program
