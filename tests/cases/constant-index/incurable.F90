! test: source
subroutine run(a, j)
  integer, parameter :: sizes(2) = [2, 3]
  real :: a(3)
  !$omp target teams distribute parallel do nowait
  do k = 1, sizes(j)
    a(k) = 0
  end do
  !$omp target
  if (j == 0) then
    a(1) = 0
#ifdef MORE
  else if (sizes(j) == 2) then
    a(1) = 1
#endif
  end if
  !$omp end target
  !$omp target
  block
    integer, parameter :: inner(2) = [1, 2]
    a(1) = inner(j) + sizes(1) + sum(sizes*j)
  end block
  !$omp end target
end subroutine
