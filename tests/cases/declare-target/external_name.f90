! test: source run needed
! declare target names an external subroutine that is not otherwise declared.
program p
  !$omp declare target(bump)
  integer :: v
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
