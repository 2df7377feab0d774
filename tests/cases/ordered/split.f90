! test: source build run needed gfortran
program split
  implicit none
  integer, parameter :: n = 600
  integer :: i, j, x, pair(0:1), place, order(2*n), doubled(n, 2), total, last
  place = 0
  total = 0
  order = 0
  doubled = 0
  last = n
  !$omp target parallel do ordered collapse(2) schedule(dynamic) private(x, pair) reduction(+: total) &
  !$omp& map(tofrom: place) map(to: last)
  do j = 2, 1, -1
    rows: do i = 1, last
      x = i + n*(2 - j)
      if (mod(x, 3) == 0) cycle rows
      pair(0) = x
      pair(1) = 2*x
      total = total + 1
      if (mod(x, 3) == 1) then
        !$omp ordered
        place = place + 1
        order(place) = pair(0)
        !$omp end ordered
      end if
      doubled(i, j) = pair(1)
    end do rows
  end do
  if (place /= 400 .or. total /= 800 .or. any(order(:400) /= [(i, i = 1, 2*n, 3)])) error stop 1
  if (any(doubled(:, 2) /= [(merge(0, 2*i, mod(i, 3) == 0), i = 1, n)])) error stop 2
  print '(a)', 'PASS'
end program
