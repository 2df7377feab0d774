! test: build run
program main
  integer :: a(40, 30, 3), b(0:41, 30, 3), nx, ny, i, j, k, t, total
  nx = 40
  ny = 30
  total = 0
  !$omp target teams distribute parallel do collapse(3)
  columns: do i = 0, nx + 1
    do j = 1, ny
      layers: do k = 3, 1, -1
        b(i, j, k) = i + j*k
      end do layers
    end do
  end do columns
  !$omp target teams distribute parallel do private(t) reduction(+: total)
  do k = 1, 3
    do j = 1, ny
      do i = 1, nx
        t = b(i + 1, j, k) - b(i - 1, j, k)
        a(i, j, k) = t
        total = total + t
      end do
    end do
  end do
  if (all(a == 2) .and. total == 2*size(a) .and. b(5, 7, 3) == 26) print '(a)', 'PASS'
end program
