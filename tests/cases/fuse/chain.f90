! test: build run
program main
  integer :: a(0:501), b(501), c(500), n, i, t, u
  n = 500
  a = 0
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = i
  end do
  !$omp end target teams distribute parallel do
  ! Doubles it.
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    t = a(i); b(i) = 2*t
  end do
  !$omp target teams distribute parallel do private(u)
  do i = 1, n
    u = b(i); b(i) = u + a(i)
  end do
  !$omp target teams distribute parallel do
  do i = 1, n
    c(i) = b(i) - a(i - 1)
  end do
  if (all(c == [(2*i + 1, i = 1, n)])) print '(a)', 'PASS'
end program
