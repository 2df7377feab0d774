! test: source build run needed gfortran
program forms
  implicit none
  integer, parameter :: n = 600
  integer :: i, j, k, t, row(2), r(n), step, sum_so_far
  !$omp target teams distribute parallel do collapse(2) lastprivate(t, row, i, j)
  do j = 9, 1, -4
    do i = 1, n
      t = i + j
      row(1) = i
      row(2) = j
      if (i > 0) cycle
      t = 0
    end do
  end do
  if (t /= n + 1 .or. any(row /= [n, 1]) .or. i /= n + 1 .or. j /= -3) error stop 9

  k = 5
  step = 3
  !$omp target parallel do linear(k: step)
  do i = 1, n
    r(i) = k
    k = k + step
  end do
  if (any(r /= [(2 + 3*i, i = 1, n)]) .or. k /= 5 + 3*n) error stop 8

  row = 4
  !$omp target parallel map(tofrom: row, sum_so_far)
  !$omp do firstprivate(row) lastprivate(row)
  do i = 1, n
    row(1) = row(2) + i
  end do
  !$omp masked
  sum_so_far = row(1)
  !$omp end masked
  !$omp end target parallel

  !$omp target simd linear(k)
  do i = 1, n
    r(i) = k
    k = k + 1
  end do
  if (sum_so_far /= n + 4) error stop 1
  if (r(n) /= 4 + 4*n .or. k /= 5 + 4*n) error stop 2
  print '(a)', 'PASS'
end program
