! test: source
subroutine reports(x, p, q, debug)
  real :: x, scale(2)
  real, pointer :: p, q
  real, allocatable :: work(:)
  logical :: debug
  !$omp target
  print *, x
  if (debug) print *, x
  x = fraction(x)
  x = spacing(1.0) + scale(1)
  if (associated(p)) x = 1
  if (associated(p, q)) x = 2
  allocate (work(3))
  x = size(work, 1) + size(work, int(x))
#ifdef RANDOM
  call random_number(x)
#endif
  !$omp end target
  print *, x
end subroutine
subroutine perhaps_unused(x)
  !$omp declare target
  write (*, *) x
end subroutine
