! test: source build run needed gfortran spmd
! Only the first two kernels race when every thread runs the statements around the `parallel`.
program main
  implicit none
  integer :: i, j, s, a(8, 20), b(20), sums(20), last(20)
  b = 0
  !$omp target teams distribute
  do i = 1, 20
    b(i) = b(i) + 1
    !$omp parallel do
    do j = 1, 8
      a(j, i) = j
    end do
  end do
  !$omp target teams distribute private(s)
  do i = 1, 20
    s = 0
    !$omp parallel do reduction(+: s)
    do j = 1, 8
      s = s + a(j, i)
    end do
    sums(i) = s
  end do
  !$omp target teams distribute
  do i = 1, 20
    s = 2*i
    last(i) = s
    !$omp parallel do
    do j = 1, 8
      a(j, i) = s
    end do
  end do
  if (all(b == 1) .and. all(sums == 36) .and. all(a(8, :) == last)) print '(a)', 'PASS'
end program
