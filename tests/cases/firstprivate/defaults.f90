! test: source build run needed gfortran
program defaults
  implicit none
  integer, parameter :: n = 300
  integer :: i, read_only, written, temporary, last, t(2), r(n, 2)
  read_only = 1
  written = 2
  !$omp target teams distribute parallel do default(private) shared(r) firstprivate(read_only, written) lastprivate(last)
  do i = 1, n
    temporary = i*read_only
    if (i < 0) written = 0
    r(i, 1) = temporary*written/2
    last = i
  end do
  !$omp target teams distribute parallel do defaultmap(none) map(tofrom: r) firstprivate(read_only) private(t)
  do i = 1, n
    t(1) = i*read_only
    r(i, 2) = t(1)
  end do
  if (any(r /= spread([(i, i = 1, n)], 2, 2)) .or. last /= n) error stop 1
  print '(a)', 'PASS'
end program
