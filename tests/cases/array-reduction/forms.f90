! test: source build run needed gfortran
program forms
  implicit none
  integer, parameter :: n = 600
  integer :: i, j, counts(0:3, 2), large(200), nested(2), by_thread(2)
  real(8) :: highest(2)
  integer, allocatable :: bins(:), whole(:)
  complex :: waves(2)
  counts = 1
  highest = -5
  !$omp target teams distribute parallel do reduction(+: counts) reduction(max: highest)
  do i = 1, n
    counts(mod(i, 4), 2) = counts(mod(i, 4), 2) + 1
    highest(1) = max(highest(1), -1d0*i)
  end do

  allocate (bins(3), whole(2), source=0)
  large = 0
  !$omp target teams distribute parallel do reduction(+: bins, large)
  do i = 1, n
    if (i > 0) bins(1 + mod(i, 3)) = bins(1 + mod(i, 3)) + 3 - 2
    large(1 + mod(i, 200)) = 2 + large(1 + mod(i, 200))
  end do

  nested = 0
  !$omp target teams reduction(+: nested)
  !$omp distribute parallel do reduction(+: nested)
  do i = 1, n
    nested(2) = nested(2) - 1
  end do
  !$omp end target teams

  by_thread = 0
  !$omp target parallel reduction(ior: by_thread)
  by_thread(1) = 6
  !$omp end target parallel

  waves = 0
  !$omp target teams distribute parallel do reduction(+: waves)
  do i = 1, n
    waves(2) = waves(2) + (0, 1)
  end do
  if (any(counts(:, 1) /= 1) .or. any(counts(:, 2) /= 151) .or. any(highest /= [-1, -5])) error stop 1
  if (any(bins /= 200) .or. any(large /= 6)) error stop 2
  if (any(nested /= [0, -n]) .or. any(by_thread /= [6, 0]) .or. waves(2) /= cmplx(0, n)) error stop 3
  print '(a)', 'PASS'
end program
