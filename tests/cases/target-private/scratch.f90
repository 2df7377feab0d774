! test: source build run needed gfortran
program scratch
  implicit none
  integer, parameter :: n = 600
  integer :: i, t, work(n), r(2)
  integer, target :: kept
  integer, pointer :: p
  t = 1
  work = 1
  kept = 1
  p => kept
  !$omp target private(t, work, p) map(from: r)
  t = 7
  !$omp parallel do
  do i = 1, n
    work(i) = t
  end do
  r(1) = work(1)
  r(2) = work(n)
  !$omp end target
  if (any(r /= 7) .or. t /= 1 .or. any(work /= 1) .or. .not. associated(p, kept)) error stop 1
  print '(a)', 'PASS'
end program
