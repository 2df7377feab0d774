! test: source run needed
! A zero-sized allocatable, as on a rank with no boundary points, counts as present once mapped.
program p
  implicit none
  real(8), allocatable :: halo(:)
  integer :: n
  logical :: there
  allocate(halo(0))
  !$omp target enter data map(to: halo)
  !$omp target update to(halo)
  !$omp target map(present, alloc: halo) map(from: n, there)
  there = allocated(halo)
  n = size(halo)
  !$omp end target
  print "(a)", merge("PASS", "FAIL", there .and. n == 0)
end
