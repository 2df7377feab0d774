! test: build run needed
program p
  integer :: a(4), b(4), r
  a = 3
  !$omp target map(alloc: a, b) map(to: a) map(from: r)
  b(1) = a(2)
  r = b(1)
  !$omp end target
  if (r == 3) print '(a)', 'PASS'
end program
