! test: source run needed gfortran
! A bare declare target in an interface body inside a named main program.
program p
  implicit none
  integer :: v
  interface
    subroutine bump(x)
      !$omp declare target
      integer :: x
    end subroutine
  end interface
  v = 1
  !$omp target map(tofrom: v)
  call bump(v)
  !$omp end target
  print "(a)", merge("PASS", "FAIL", v == 2)
end
subroutine bump(x)
  !$omp declare target
  integer :: x
  x = x + 1
end subroutine
