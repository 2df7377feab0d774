! test: build run static-stack
module sums
contains
  subroutine gather(x, n, bins, m, few, total, highest)
    integer :: n, m, x(n), bins(-1:m, 2), few(3), total, highest, own(2)
    own = 0
    !$omp target teams reduction(+: bins(0:m - 1, 2)) map(bins(0:m - 1, 2)) nowait
    !$omp distribute parallel do reduction(+: bins(0:m - 1, 2))
    do i = 2, n, 2
      bins(mod(x(i), m), 2) = bins(mod(x(i), m), 2) + 1
    end do
    !$omp end target teams
    !$omp taskwait
    !$omp target teams distribute parallel do firstprivate(own) reduction(ior: few) reduction(+: total) reduction(max: highest)
    do i = 1, n
      own(1) = x(i)
      few = ior(few, [1, 2, iand(own(1), 4)])
      total = total + own(1)
      highest = max(highest, own(1))
    end do
  end subroutine
end module

program main
  use sums
  integer :: x(6000), bins(-1:3, 2), few(3), total, highest, i
  x = [(i, i = 1, 6000)]
  bins = 1
  few = 8
  total = 5
  highest = -1
  ! The results go to the device's copies, which are there already.
  !$omp target data map(few, total)
  total = -7
  call gather(x, 6000, bins, 3, few, total, highest)
  !$omp end target data
  if (all(bins(:, 2) == [1, 1001, 1001, 1001, 1]) .and. all(few == [9, 10, 12]) .and. total == 18003005 .and. highest == 6000) &
    print '(a)', 'PASS'
end program
