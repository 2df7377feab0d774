! test: source build run
! USE gives one intrinsic the name of another.
module g
  intrinsic :: minval
end module
program p
  use g, only: maxval => minval
  real :: a(3), r(1)
  a = [1, 2, 3]
  !$omp target map(from: r)
  r(1) = maxval(a)
  !$omp end target
  if (r(1) == 1) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', r
  end if
end program
