! test: build run needed
! Elementwise assignments run in parallel. A sum and a shift run on one thread, and the data stays between them.
program p
  implicit none
  integer, allocatable :: x(:, :), y(:, :)
  integer :: total, i
  allocate (x(0:4, 30), y(5, 30))
  x = reshape([(i, i = 1, 150)], [5, 30])
  y = 1
  !$omp target teams map(to: x) map(from: total)
  !$omp workdistribute
  y(:, :) = 2*abs(x) + y
  y(1:5:2, 3) = x(0:2, 1)
  total = sum(y(:, 3))
  y(2:, 1) = y(:4, 1) + total
  !$omp end workdistribute
  !$omp end target teams
  if (total == 60 .and. all(y(:, 1) == [3, 63, 65, 67, 69]) .and. y(5, 30) == 301) print '(a)', 'PASS'
end program
