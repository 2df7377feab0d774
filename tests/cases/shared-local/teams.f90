! test: source build run needed gfortran
program teams
  implicit none
  integer, parameter :: n = 600
  integer :: i, j, t(4), total, ticket, r(n, 2), q(4, n), last_ticket
  !$omp target teams distribute private(t)
  do i = 1, n
    !$omp parallel do
    do j = 1, 4
      t(j) = i + j
    end do
    r(i, 1) = t(4) - t(1) + i - 3
  end do

  ! The second inner loop reads the first one's result.
  !$omp target teams distribute private(total)
  do i = 1, n
    total = 0
    !$omp parallel do reduction(+: total)
    do j = 1, 100
      total = total + i
    end do
    !$omp parallel do
    do j = 1, 4
      q(j, i) = total/100
    end do
  end do

  ! Only the team's own code reads this result, so the loop keeps its threads.
  !$omp target teams distribute private(total)
  do i = 1, n
    total = 0
    !$omp parallel do reduction(+: total)
    do j = 1, 100
      total = total + i
    end do
    r(i, 2) = total/100
  end do

  ticket = 0
  !$omp target map(from: last_ticket)
  !$omp parallel do
  do i = 1, n
    !$omp atomic update
    ticket = ticket + 1
  end do
  last_ticket = ticket
  !$omp end target
  if (any(r /= spread([(i, i = 1, n)], 2, 2)) .or. any(q /= spread([(i, i = 1, n)], 1, 4))) error stop 1
  if (last_ticket /= n .or. ticket /= 0) error stop 2
  print '(a)', 'PASS'
end program
