! test: source build run needed gfortran
program turns
  use omp_lib
  implicit none
  integer, parameter :: n = 600
  integer :: i, team, x, place, order(n), after(n), places(3), orders(n, 3), final, total
  place = 0
  total = 0
  !$omp target parallel num_threads(64) map(tofrom: place, final, total)
  !$omp do ordered private(x) lastprivate(final) reduction(+: total)
  do i = n, 1, -1
    x = n + 1 - i
    final = i
    if (x > n - 10) cycle
    !$omp ordered
    place = place + 1
    order(place) = x
    !$omp end ordered
    if (x == 5) cycle
    total = total + 1
  end do
  !$omp do
  do i = 1, n
    after(i) = place
  end do
  !$omp end target parallel

  places = 0
  !$omp target teams distribute num_teams(2)
  do team = 1, 3
    !$omp parallel do ordered private(x) num_threads(8)
    do i = 1, n
      x = i*team
      !$omp ordered
      places(team) = places(team) + 1
      orders(places(team), team) = x
      !$omp end ordered
    end do
  end do
  if (any(order(:n - 10) /= [(i, i = 1, n - 10)]) .or. any(after /= n - 10) .or. final /= 1 .or. total /= n - 11) error stop 1
  if (any(orders(:, 3) /= [(3*i, i = 1, n)])) error stop 2
  print '(a)', 'PASS'
end program
