! test: source run needed gfortran
! Valid since OpenMP 5.0: one defaultmap for each category.
program p
  implicit none
  real :: a(10), s
  integer :: i
  s = 0; a = 1
  !$omp target defaultmap(tofrom: scalar) defaultmap(to: aggregate)
  do i = 1, 10
    s = s + a(i)
  end do
  !$omp end target
  print '(a)', merge('PASS', 'FAIL', s == 10)
end
