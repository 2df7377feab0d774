! test: build run gfortran spmd
program variable_bounds
  implicit none
  integer, parameter :: n = 300
  integer :: i, j, k, m, low, high, r(n), guarded(0:5), shrinking(4), after(4)
  low = 2
  high = 4
  !$omp target teams distribute parallel do private(guarded, shrinking, after, m)
  do i = 1, n
    r(i) = 0
    do j = low, high
      guarded(j - 1) = i*j
      if (j == 3) cycle
      r(i) = r(i) + guarded(j - 1)
    end do
    do j = high, low
      guarded(j) = 0
      r(i) = -1
    end do

    ! The bound changes in the loop.
    m = high
    do j = 1, m
      shrinking(j) = 1
      m = m - 1
      r(i) = r(i) + shrinking(j)
    end do

    ! The index is read after the loop.
    do k = 1, low
      after(k) = 0
    end do
    r(i) = r(i) + k + after(1)
  end do
  if (any(r /= [(6*i + 7, i = 1, n)])) error stop 1
  print '(a)', 'PASS'
end program
