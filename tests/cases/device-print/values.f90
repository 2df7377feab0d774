! test: build run needed
! The kernel's output reaches a unit with its format.
program p
  implicit none
  integer :: i, unit, status, lines
  real(8) :: x(2)
  character(40) :: line
  character(2) :: tag
  tag = 'ab'
  open (newunit=unit, status='scratch')
  !$omp target teams distribute parallel do private(x)
  do i = 1, 200
    x = [i, -i]
    if (i == 77) write (unit, 10) tag, i, x, i > 0
10  format(a, i3, 2f6.1, l2)
    if (i < 0) print *, 'never', i
  end do
  !$omp target teams loop
  do i = 1, 256
    write (unit, '(i0)') 2*i
  end do
  rewind (unit)
  read (unit, '(a)') line
  lines = 0
  do
    read (unit, *, iostat=status) i
    if (status /= 0) exit
    lines = lines + i
  end do
  if (line == 'ab 77  77.0 -77.0 T' .and. lines == 256*257) print '(a)', 'PASS'
end program
