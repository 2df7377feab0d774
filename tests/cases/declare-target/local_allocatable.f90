! test: source run needed
! A main program's allocatable in `declare target`.
program p
  implicit none
  integer, allocatable :: w(:)
  !$omp declare target(w)
  integer :: i
  allocate(w(6)); w = 1
  !$omp target map(always, tofrom: w)
  do i = 1, size(w)
    w(i) = w(i) + i
  end do
  !$omp end target
  print '(a)', merge('PASS', 'FAIL', sum(w) == 27)
end
