! test: source build run needed
! Faces, strides and components move both ways, and the elements between them stay. What is not mapped stays too.
program p
  implicit none
  type field
    integer, allocatable :: v(:, :)
  end type
  type pair
    integer :: a, b
  end type
  integer, allocatable :: u(:, :, :), expected(:, :, :)
  integer :: unmapped(3, 3), i, n
  type(field) :: f
  type(pair) :: pairs(4)
  logical :: ok
  n = 5
  allocate (u(0:n, 4, 3), f%v(3, 4), source=0)
  pairs = pair(0, 0)
  !$omp target enter data map(to: u, f, f%v, pairs)
  u = reshape([(i, i = 1, 72)], shape(u))
  f%v = 7
  pairs = pair(1, 2)
  allocate (expected, mold=u)
  expected = 0
  expected(1, :, :) = u(1, :, :)
  expected(0:n:2, 2, 3) = u(0:n:2, 2, 3)
  expected(0:n, 3:4, 1) = u(0:n, 3:4, 1)
  !$omp target update to(u(1, :, :), u(0:n:2, 2, 3), u(0:n, 3:4, 1), f%v(2, :), pairs(:)%b)
  u = -1
  f%v = -1
  unmapped = 3
  !$omp target update from(u(2, 1:3, :), f%v(2:3, 2:), unmapped(1, :)) if(n > 0)
  ok = all(u(2, 1:3, :) == expected(2, 1:3, :)) .and. count(u /= -1) == 9 .and. all(unmapped == 3)
  ok = ok .and. all(f%v(2, 2:) == 7) .and. all(f%v(3, 2:) == 0) .and. count(f%v == -1) == 6
  !$omp target update from(u, pairs)
  if (ok .and. all(u == expected) .and. all(pairs%a == 0) .and. all(pairs%b == 2)) print '(a)', 'PASS'
end program
