! test: source build run
! The body sees the reduction's own copy, and not the original value.
program m
  real :: a(8, 4), s
  integer :: i, j
  !$omp target teams distribute parallel do private(s) map(from: a)
  do i = 1, 4
    s = 100
    !$omp parallel do reduction(max: s) num_threads(1)
    do j = 1, 8
      s = max(s, real(j))
      a(j, i) = s
    end do
  end do
  if (a(3, 1) == 3) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', a(:, 1)
  end if
end program
