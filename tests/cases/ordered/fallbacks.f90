! test: source
subroutine fallbacks()
  integer :: i, x, k, a(0:9)
  real, allocatable :: heap(:)
  !$omp target parallel do ordered private(x)
  do i = 1, 9
    x = a(i - 1)
    !$omp ordered
    a(i) = x
    !$omp end ordered
  end do
  !$omp target parallel do ordered private(x) nowait
  do i = 1, 9
    x = i
    !$omp ordered
    a(i) = x
    !$omp end ordered
  end do
  !$omp target parallel do ordered
  do i = 1, 9
    if (i == 3) goto 5
    !$omp ordered
    a(i) = i
    !$omp end ordered
  5 continue
  end do
  !$omp target parallel
  !$omp do ordered
  do i = 1, 9
    !$omp ordered
    a(i) = a(i - 1)
    !$omp end ordered
  end do
  !$omp end target parallel
  !$omp target parallel do ordered(1) private(heap)
  do i = 1, 9
    heap(1) = i
  end do
  !$omp target parallel do ordered
  do i = 1, 9
    UNKNOWN(i)
  end do
  !$omp target parallel
  !$omp do ordered(1) private(heap)
  do i = 1, 9
    heap(1) = i
  end do
  !$omp end target parallel
end subroutine
