! test: source run needed gfortran
! Each test of a long IF construct needs code before it, and runs only if the earlier ones fail.
program p
  implicit none
  integer :: a(22), i
  real :: t(4)
  !$omp target teams distribute parallel do private(t) map(from: a)
  do i = 1, 22
    t = i
    if (i == 3) then
      a(i) = -3
    else if (norm2(t) == 2) then
      a(i) = 1
    else if (norm2(t) == 4) then
      a(i) = 2
    else if (norm2(t) == 6) then
      a(i) = 3
    else if (norm2(t) == 8) then
      a(i) = 4
    else if (norm2(t) == 10) then
      a(i) = 5
    else if (norm2(t) == 12) then
      a(i) = 6
    else if (norm2(t) == 14) then
      a(i) = 7
    else if (norm2(t) == 16) then
      a(i) = 8
    else if (norm2(t) == 18) then
      a(i) = 9
    else if (norm2(t) == 20) then
      a(i) = 10
    else if (norm2(t) == 22) then
      a(i) = 11
    else if (norm2(t) == 24) then
      a(i) = 12
    else if (norm2(t) == 26) then
      a(i) = 13
    else if (norm2(t) == 28) then
      a(i) = 14
    else if (norm2(t) == 30) then
      a(i) = 15
    else if (norm2(t) == 32) then
      a(i) = 16
    else if (norm2(t) == 34) then
      a(i) = 17
    else if (norm2(t) == 36) then
      a(i) = 18
    else if (norm2(t) == 38) then
      a(i) = 19
    else if (norm2(t) == 40) then
      a(i) = 20
    else
      a(i) = 0
    end if
  end do
  if (all(a == [1, 2, -3, (i, i = 4, 20), 0, 0])) print '(a)', 'PASS'
end program
