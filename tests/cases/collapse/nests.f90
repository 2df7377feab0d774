! test: source build run needed
program nests
  implicit none
  integer :: i, j, k, a(9, 9), b(9, 9, 9)
  a = 0
  !$omp target teams distribute parallel do collapse(2)
  do j = 1, 9
    do i = 1, j
      a(i, j) = 1
    end do
  end do
  !$omp target teams distribute parallel do collapse(3)
  do k = 1, 9
    do j = 1, 9
      b(1, j, k) = 1
      do i = 2, 9
        b(i, j, k) = 1
      end do
    end do
  end do
  if (sum(a) /= 45 .or. any(b /= 1)) error stop 1
  print '(a)', 'PASS'
end program
