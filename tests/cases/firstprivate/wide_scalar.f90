! test: source build run needed
program p
  complex(8) :: z, r(1)
  z = 1
  !$omp target data map(to: z)
  z = 2
  !$omp target map(from: r)
  r(1) = z
  !$omp end target
  !$omp end target data
  if (r(1) == 2) print '(a)', 'PASS'
end
