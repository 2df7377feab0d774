! test: source run needed
program p
  integer :: a(5), i, last
  !$omp target map(from: a, last)
  !$omp loop
  do i = 1, 5
    a(i) = i
  end do
  last = i
  !$omp end target
  if (last == 6 .and. sum(a) == 15) print '(a)', 'PASS'
end program
