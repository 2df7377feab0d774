! test: build run needed
! References nest, stand in a condition and in an array statement, and a variable hides an intrinsic of the formula.
program p
  implicit none
  complex(8) :: z(2)
  real(8) :: tiny, r
  z = [(3, 4), (0, 2)]
  tiny = 3
  !$omp target map(tofrom: z, r)
  if (hypot(tiny, 4d0) == 5) r = spacing(hypot(tiny, 4d0))
  z = (0, 50)/z
  !$omp end target
  if (r == spacing(5d0) .and. all(z == [(8, 6), (25, 0)])) print '(a)', 'PASS'
end program
