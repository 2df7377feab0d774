! test: build run gfortran
subroutine share(a, n, m)
  real(8) :: a(50, 60)
  integer :: n, m, i, j
  !$omp target teams distribute parallel do
  do i = 1, m
    do j = 1, n/m
      a(j, i) = a(j, i) + 1
    end do
  end do
end subroutine

subroutine labelled(a, n, m)
  real(8) :: a(50, 60)
  integer :: n, m, i, j
  !$omp target
  !$omp teams distribute parallel do
  do 10 i = 1, m
    do 10 j = 1, n
      a(j, i) = a(j, i) + 1
10 continue
  !$omp end target
end subroutine

program counts
  real(8) :: x(50, 60)
  x = 0
  call share(x, 600, 60)
  call share(x, 600, command_argument_count())
  call labelled(x, 50, 60)
  call labelled(x, -3, -4)
  if (sum(x) /= 3600) stop 1
  print '(a)', 'PASS'
end program
