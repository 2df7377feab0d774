! test: source
! Legacy OpenMP 4.0 style. Since 4.5 `total` is firstprivate on the target, so the sum is thrown away.
! A user error, but silent: offlift should warn.
program p
  implicit none
  real(8) :: a(100), total
  integer :: i
  a = 1; total = 0
  !$omp target map(to: a)
  !$omp parallel
  !$omp do reduction(+: total)
  do i = 1, 100
    total = total + a(i)
  end do
  !$omp end do
  !$omp end parallel
  !$omp end target
  print '(a)', merge('PASS', 'FAIL', total == 100)
end
