! test: source run needed gfortran
! Scalars that the kernel gets by value carry a reduction's result and a flag out of a `parallel`.
program main
  implicit none
  integer :: j, total, found, b(20), r
  found = 0
  !$omp target map(from: r)
  total = 0
  !$omp parallel do reduction(+: total)
  do j = 1, 20
    total = total + j
    if (j == 7) found = 5
  end do
  !$omp parallel do
  do j = 1, 20
    b(j) = total
  end do
  r = found
  !$omp end target
  if (all(b == 210) .and. r == 5 .and. found == 0) print '(a)', 'PASS'
end program
