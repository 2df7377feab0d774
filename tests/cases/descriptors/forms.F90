! test: build run gfortran spmd static-stack -DOFFLOAD
program forms
  implicit none
  real(8), allocatable, target :: a(:, :), v(:)
  real(8), allocatable :: sometimes(:)
  real(8), pointer, contiguous :: same(:)
  real(8), pointer :: strided(:)
  integer, allocatable :: counts(:)
  real(8) :: total, x
  integer :: i, j

  allocate (a(0:2, -1:300), v(-1:300), counts(2))
  v = [(i, i = -1, 300)]
  counts = 0
  !$omp target data map(a, v)
  !$omp target teams distribute parallel do collapse(2) if(size(counts) > 1)
  do j = lbound(a, 2), ubound(a, 2)
    do i = 0, 2
      a(i, j) = v(j) + i + size(a, 1)
    end do
  end do
  !$omp end target data
  if (any(a(2, :) /= v + 5)) stop 1

  total = 1
  !$omp target
  !$omp teams distribute parallel do private(x, i)
  do j = -1, 300
    x = 0
    do i = 0, 2
      x = x + a(i, j)
    end do
    v(j) = x
    if (j > 300) v(j) = sometimes(j)
    !$omp atomic update
    counts(1 + iand(j, 1)) = counts(1 + iand(j, 1)) + 1
  end do
  !$omp end target
  if (any(v /= sum(a, 1)) .or. any(counts /= 151)) stop 2

  strided => v
#ifdef OFFLOAD
  !$omp target teams distribute parallel do reduction(+: total)
#endif
  do j = -1, 300
    total = total + a(0, j) + strided(j)
  end do
  if (total /= 1 + sum(a(0, :)) + sum(v)) stop 3

  same => v
  !$omp target enter data map(to: v)
  !$omp target teams distribute parallel do
  do 10 j = -1, 300
    v(j) = 1
    same(j) = 2
10 a(0, j) = v(j)
  !$omp target exit data map(from: v)
  if (any(a(0, :) /= 2)) stop 4
  print '(a)', 'PASS'
end program
