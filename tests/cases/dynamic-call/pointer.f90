! test: build run needed
! A kernel calls through a procedure pointer to a declare target indirect function.
module m
contains
  real(8) function cube(x)
    !$omp declare target enter(cube) indirect(.true.)
    real(8), intent(in) :: x
    cube = x**3
  end function
end module
program p
  use m
  implicit none
  procedure(cube), pointer :: f
  real(8) :: r
  f => cube
  !$omp target map(from: r)
  r = f(2d0)
  !$omp end target
  print "(a)", merge("PASS", "FAIL", r == 8)
end
