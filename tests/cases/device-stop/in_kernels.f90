! test: source build run needed gfortran
program p
  implicit none
  character(*), parameter :: text = 'negative'
  integer :: a(4, 8), i, k
  a = 1
  !$omp target teams distribute parallel do default(none) shared(a)
  do k = 1, 8
    if (a(1, k) < 0) error stop text
    if (a(1, k) > 5) stop 10 + a(1, k), quiet=.true.
    a(1, k) = 2
  end do
  !$omp target teams distribute
  do k = 1, 8
    !$omp parallel do
    do i = 2, 3
      if (a(i, k) < 0) then
        stop
      end if
      a(i, k) = 2
    end do
    a(4, k) = 0
  end do
  !$omp target teams loop
  do k = 1, 8
    if (a(4, k) < 0) stop 2
    a(4, k) = 1
  end do
  !$omp target
  do k = 1, 8
    if (a(4, k) < 0) error stop
    a(4, k) = a(4, k) + 1
  end do
  !$omp end target
  if (all(a == 2)) print '(a)', 'PASS'
end program
