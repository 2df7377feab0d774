! test: build run needed -fdo-concurrent-to-openmp=device
! Stated and unstated locality, a mask, a typed index, a named CYCLE and a DO CONCURRENT within another.
program p
  implicit none
  integer :: a(7, 40), b(40), i, j, t, work(2), found, total, most, seed
  i = -5
  a = 0
  found = 0
  total = 0
  most = 0
  seed = 3
  cells: do concurrent (i = 1:7, j = 2:40:2, i /= 4) local_init(seed) reduce(+: total) reduce(max: most)
    t = i + j
    work(1) = t
    work(2) = seed
    if (j == 6) cycle cells
    a(i, j) = work(1) + work(2)
    if (i == 2 .and. j == 8) found = t
    total = total + 1
    most = max(most, t)
  end do cells
  do concurrent (integer :: k = 1:40)
    b(k) = 0
    do concurrent (i = 1:7) local(t)
      t = a(i, k)
      a(i, k) = 2*t
    end do
    b(k) = sum(a(:, k))
  end do
  if (i == -5 .and. found == 10 .and. total == 114 .and. most == 47 .and. b(2) == 108 .and. b(6) == 0) print '(a)', 'PASS'
end program
