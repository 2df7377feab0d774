! test: source run needed gfortran
program p
  character(2) :: from, to
  character*5 :: old
  from = 'ab'
  old = 'vwxyz'
  to = '??'
  !$omp target
  to(1:1) = from(2:2)
  to(2:2) = old(5:5)
  !$omp end target
  if (to == 'bz') print '(a)', 'PASS'
end program
