! test: source build run needed gfortran
program places
  implicit none
  real :: v(2), r(9, 3), total
  integer :: i, k
  v = [3, 4]
  r = 0
  total = 0
  !$omp target teams distribute parallel do private(k) map(tofrom: r, total)
  do i = 1, 3
    if (i > 1) r(1:2, i) = [real(i), v(1)]
    if (any([v(1), v(2)] == i + 2)) r(3:4, i) = [v(2), v(1)]
    choice: if (i == 1) then
      r(5, i) = 1
    else if (sum([v(1), real(i)]) > 5) then choice
      r(5, i) = 2
    else
      r(5, i) = 3
    end if choice
    do while (r(6, i) < maxval([v(1), 1.0]))
      r(6, i) = r(6, i) + 1
    end do
    do 10 k = 1, int(sum([v(1), -1.0]))
10  r(7:8, i) = [r(7, i) + 1, real(k)]
    if (i == 2) goto 20
    r(9, i) = 1
20  select case (count([i > 1, i > 2]))
    case (1)
      r(9, i) = 5
    end select
    !$omp atomic
    total = total + sum([v(1), real(i)])
    !$ r(1:1, i) = [r(1, i) + 1]
    associate (pair => 2*v)
      r(2, i) = r(2, i) + pair(2)
    end associate
  end do
  if (total == 15 .and. all(r == reshape([1, 8, 4, 3, 1, 3, 2, 2, 1, 3, 11, 4, 3, 3, 3, 2, 2, 5, &
                                          4, 11, 0, 0, 2, 3, 2, 2, 1], [9, 3]))) print '(a)', 'PASS'
end program
