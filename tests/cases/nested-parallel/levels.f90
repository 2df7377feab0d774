! test: source build run needed gfortran
program main
  implicit none
  integer :: i, j, s, t, a(8, 20)
  !$omp target teams distribute parallel do private(s)
  do i = 1, 20
    s = 0
    !$omp parallel do reduction(+: s)
    do j = 1, 8
      s = s + j
    end do
    !$omp parallel do private(t)
    do j = 1, 8
      t = s + 1
      a(j, i) = t
    end do
  end do
  if (all(a == 37)) print '(a)', 'PASS'
end program
