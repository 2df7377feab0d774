! test: source build run needed gfortran
! An elemental operator of the user's is applied element by element, after its scalar operand is read.
module m
  interface operator(.mix.)
    module procedure mix
  end interface
contains
  elemental integer function mix(a, b)
    !$omp declare target
    integer, intent(in) :: a, b
    mix = 10*a + b
  end function
end module
program p
  use m
  integer :: t(4)
  t = [1, 2, 3, 4]
  !$omp target map(tofrom: t)
  t = t .mix. t(2)
  !$omp end target
  if (all(t == [12, 22, 32, 42])) print '(a)', 'PASS'
end program
