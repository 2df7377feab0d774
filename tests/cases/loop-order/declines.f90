! test: build
subroutine recurrence(a, b, n, last)
  real :: a(n, n), b(n, n), t
  !$omp target teams distribute parallel do
  do j = 1, n
    do i = 2, n
      a(i, j) = a(i - 1, j)
    end do
  end do
end subroutine
subroutine one_target(a, b, n, last)
  real :: a(n, n), b(n, n), t
  !$omp target teams distribute parallel do
  do j = 1, n
    do i = 1, n
      a(1, j) = a(1, j) + b(i, j)
    end do
  end do
end subroutine
subroutine running_sum(a, b, n, last)
  real :: a(n, n), b(n, n), t
  !$omp target teams distribute parallel do private(t)
  do j = 1, n
    do i = 1, n
      if (i == 1) t = 0; t = t + b(i, j); a(i, j) = t
    end do
  end do
end subroutine
subroutine triangle(a, b, n, last)
  real :: a(n, n), b(n, n), t
  !$omp target teams distribute parallel do
  do j = 1, n
    do i = 1, j
      a(i, j) = 1
    end do
  end do
end subroutine
subroutine mapped_bound(a, b, n, last)
  real :: a(n, n), b(n, n), t
  !$omp target teams distribute parallel do map(to: last)
  do j = 1, n
    do i = 1, last
      a(i, j) = 1
    end do
  end do
end subroutine
subroutine jump(a, b, n, last)
  real :: a(n, n), b(n, n), t
  !$omp target teams distribute parallel do
  do j = 1, n
    do i = 1, n
      if (b(i, j) < 0) exit
    end do
  end do
end subroutine
subroutine scheduled(a, b, n, last)
  real :: a(n, n), b(n, n), t
  !$omp target teams distribute parallel do schedule(static, 1)
  do j = 1, n
    do i = 1, n
      a(i, j) = 1
    end do
  end do
end subroutine
subroutine transposed(a, b, n, last)
  real :: a(n, n), b(n, n), t
  !$omp target teams distribute parallel do
  do j = 1, n
    do i = 1, n
      a(i, j) = b(j, i)
    end do
  end do
end subroutine
subroutine short(a, b, n, last)
  real :: a(n, n), b(n, n), t
  !$omp target teams distribute parallel do
  do j = 1, n
    do i = 1, 3
      a(i, j) = 1
    end do
  end do
end subroutine
