! test: source build run heap
! Assignment allocates a variable that `default` privatises.
program p
  implicit none
  real, allocatable :: w(:)
  real :: a(3, 4)
  integer :: i
  a = 1
  !$omp target map(tofrom: a)
  !$omp parallel do default(private) shared(a)
  do i = 1, 4
    w = 2*a(:, i)
    a(1, i) = w(1) + w(3)
  end do
  !$omp end target
  if (all(a(1, :) == 4)) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL'
  end if
end program
