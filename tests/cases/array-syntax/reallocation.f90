! test: source gfortran
subroutine grow(r)
  !$omp declare target
  integer :: r(4), from_zero(0:1)
  integer, allocatable :: list(:)
  from_zero(0) = 5
  from_zero(1) = 6
  list = from_zero
  r(1) = lbound(list, 1)
  list = [list, 7]
  list = 2*list
  r(2:4) = list
end subroutine
program reallocation
  integer :: r(4)
  !$omp target map(from: r)
  call grow(r)
  !$omp end target
  if (all(r == [0, 10, 12, 14])) print '(a)', 'PASS'
end program
