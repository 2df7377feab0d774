! test: build
subroutine overwrites(a, b, n, t)
  real :: t
  real :: a(0:n), b(0:n)
  !$omp target teams distribute parallel do
  do i = 1, n
    b(i) = a(i - 1)
  end do
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = 0
  end do
end subroutine
subroutine may_alias(a, b, n, t)
  real :: t
  real, pointer :: a(:), b(:)
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = 1
  end do
  !$omp target teams distribute parallel do
  do i = 1, n
    b(i) = 2
  end do
end subroutine
subroutine half_private(a, b, n, t)
  real :: t
  real :: a(0:n), b(0:n)
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    t = i; a(i) = t
  end do
  !$omp target teams distribute parallel do
  do i = 1, n
    b(i) = t
  end do
end subroutine
subroutine one_place(a, b, n, t)
  real :: t
  real :: a(0:n), b(0:n)
  !$omp target teams distribute parallel do
  do i = 1, n
    if (a(i) < 0) b(0) = 1
  end do
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = b(0)
  end do
end subroutine
subroutine mapped(a, b, n, t)
  real :: t
  real :: a(0:n), b(0:n)
  !$omp target teams distribute parallel do map(from: a)
  do i = 1, n
    a(i) = 1
  end do
  !$omp target teams distribute parallel do
  do i = 1, n
    b(i) = 1
  end do
end subroutine
