! test: source build run
! An elemental function reads the target through a defined operator.
module m
  real :: g(4)
  !$omp declare target(g)
  interface operator(.rel.)
    module procedure rel
  end interface
contains
  pure real function rel(x)
    !$omp declare target
    real, intent(in) :: x
    rel = x/g(1)
  end function
  elemental real function f(x)
    !$omp declare target
    real, intent(in) :: x
    f = .rel. x
  end function
end module
program p
  use m
  g = [2, 4, 6, 8]
  !$omp target update to(g)
  !$omp target
  g = f(g)
  !$omp end target
  !$omp target update from(g)
  if (all(g == [1, 2, 3, 4])) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', g
  end if
end program
