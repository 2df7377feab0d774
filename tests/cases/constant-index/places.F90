! test: source build run needed gfortran -DGPU
program p
  implicit none
  integer, parameter :: sizes(2) = [2, 3]
  integer :: r(3, 3), s(3), t(3), i, k, which
  which = 2 + command_argument_count()
  r = 0
#ifdef GPU
  !$omp target teams distribute parallel do default(none) shared(s, which)
#endif
  do k = 1, sizes(which)
    s(k) = 1
#ifdef GPU
    s(k) = sizes(min(k, 2))
#endif
  end do
  !$omp target teams distribute
  do k = 1, 2
    r(3, k) = -1
    !$omp parallel do
    do i = 1, sizes(k)
      r(i, k) = sizes(k)
    end do
  end do
  !$omp target teams distribute parallel do
  do 10 k = 1, 2
10 t(k) = sizes(k)
  !$omp target
  block
    t(3) = sizes(which)
  end block
  if (all(s == [2, 3, 3]) .and. all(r(:, 1) == [2, 2, -1]) .and. all(r(:, 2) == 3) .and. all(t == s)) print '(a)', 'PASS'
end program
