! test: build
subroutine declines(r, n)
  use omp_lib
  implicit none
  integer :: n, i, j, r(n), t(2), twin, other
  integer, external :: next_bound
  real :: x
  complex :: z
  equivalence (twin, other)
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    r(i) = t(1) + omp_get_thread_num()
  end do
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    !$omp parallel
    r(i) = t(1)
    !$omp end parallel
  end do
  !$omp target teams distribute parallel do private(t) collapse(2)
  do i = 1, n
    do j = 1, i
      r(j) = t(1)
    end do
  end do
  !$omp target teams distribute parallel do private(t)
  do i = 1, next_bound()
    r(i) = t(1)
  end do
  !$omp target teams distribute parallel do private(t)
  do x = 1, n
    r(1) = t(1)
  end do
  !$omp target parallel do simd private(t) map(from: i)
  do i = 1, n
    r(i) = t(1)
  end do
  !$omp target teams loop private(t) bind(thread)
  do i = 1, n
    r(i) = t(1)
  end do
  !$omp target teams distribute parallel do private(t, twin)
  do i = 1, twin
    r(i) = t(1)
  end do
  !$omp target teams distribute parallel do private(t) default(private) shared(r)
  do i = 1, n
    !$omp simd simdlen(2)
    do j = 1, 2
      t(j) = j
    end do
    r(i) = t(1)
  end do
  !$omp target parallel
  !$omp do private(t, twin)
  do i = 1, n
    r(i) = t(1)
  end do
  !$omp end target parallel
  !$omp target teams distribute parallel do private(t)
  !$acc parallel loop private(t)
  do i = 1, n
    r(i) = t(1)
  end do
  !$omp target teams distribute parallel do private(t) reduction(+: z)
  do i = 1, n
    z = z + t(1)
  end do
end subroutine
