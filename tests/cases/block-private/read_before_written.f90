! test: source
subroutine flows(r, n, m)
  implicit none
  integer :: n, m, i, j, k, r(n)
  integer :: sum, branch, part(4), shifted(9), early(4), moved(9), skipped, passed, masked(2), conditional, nested
  interface
    subroutine update(x)
      integer, intent(inout) :: x
    end subroutine
  end interface
  !$omp target teams distribute parallel do private(sum, branch, part, shifted, early, moved, skipped, passed) &
  !$omp& private(masked, conditional, nested)
  do i = 1, n
    sum = sum + i
    if (i > 1) branch = i
    do j = 1, 3
      part(j) = i
    end do
    do j = 1, m
      shifted(j) = i
    end do
    do j = 1, 4
      if (j > i) exit
      early(j) = i
    end do
    k = 1
    moved(k) = i
    k = 2
    call update(passed)
    where (r(1:2) > 0) masked = 1
    !$ conditional = 1
    r(i) = branch + part(4) + shifted(m + 1) + early(4) + moved(k) + masked(1) + conditional
    !$omp simd reduction(+: nested)
    do j = 1, 4
      nested = nested + j
    end do
  end do
  !$omp target teams distribute parallel do private(skipped)
  do i = 1, n
    if (i > 1) goto 5
    skipped = i
5   r(i) = skipped
  end do
end subroutine
