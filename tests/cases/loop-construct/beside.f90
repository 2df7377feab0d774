! test: source build run needed
module steps
contains
  pure integer function next(x)
    !$omp declare target
    integer, intent(in) :: x
    next = x + 1
  end function
end module

program beside
  use steps
  implicit none
  integer, parameter :: n = 600
  integer :: i, pass, r(n), total
  r = 0
  total = 0
  !$omp target teams loop bind(teams)
  do i = 1, n
    r(i) = next(r(i))
  end do
  !$omp end target teams loop
  !$omp target teams num_teams(1000) map(tofrom: total)
  do pass = 1, 2
    !$omp loop
    do i = 1, n
      r(i) = r(i) + 1
    end do
  end do
  !$omp loop reduction(+: total)
  do i = 1, n
    total = total + 1
  end do
  !$omp end target teams
  if (any(r /= 3) .or. total /= n) error stop 1
  print '(a)', 'PASS'
end program
