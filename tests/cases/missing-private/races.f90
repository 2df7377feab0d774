! test: build run spmd
program races
  implicit none
  integer, parameter :: n = 600
  integer :: i, j, t, work(2), r(n), total
  logical :: found
  total = 0
  found = .false.
  !$omp target teams distribute parallel do private(work) map(tofrom: found, total)
  do i = 1, n
    t = i
    do j = 1, 2
      work(j) = t
    end do
    r(i) = work(2)
    if (i == 9) found = .true.
    !$omp atomic update
    total = total + 1
  end do
  if (any(r /= [(i, i = 1, n)]) .or. total /= n .or. .not. found) error stop 1
  print '(a)', 'PASS'
end program
