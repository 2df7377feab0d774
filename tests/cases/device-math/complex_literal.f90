! test: build run needed
program main
  real :: x(1), y(1)
  x = 5
  !$omp target map(to: x) map(from: y)
  y(1) = aimag((1., 2.)/(x(1) + (0., 5.)))
  !$omp end target
  if (abs(y(1) - 0.1) < 1e-6) print '(a)', 'PASS'
end program
