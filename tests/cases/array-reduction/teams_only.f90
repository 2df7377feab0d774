! test: source build run needed gfortran
! OpenMP allows no `atomic` directly under `teams`, so the teams merge their sums inside a `parallel`.
program p
  implicit none
  integer :: counts(3), i
  counts = 1
  !$omp target teams distribute reduction(+: counts) map(tofrom: counts)
  do i = 1, 300
    counts(1 + mod(i, 3)) = counts(1 + mod(i, 3)) + 1
  end do
  if (all(counts == 101)) print '(a)', 'PASS'
end program
