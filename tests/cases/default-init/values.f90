! test: source build run needed
program values
  implicit none
  integer, parameter :: n = 600
  type state
    integer :: base = 5, value
  end type
  type(state) :: one, several(3), overwritten
  integer :: i, r(n, 2)
  one%base = 0
  several%base = 0
  !$omp target teams distribute parallel do private(one, several)
  do i = 1, n
    one%value = i
    r(i, 1) = one%value + one%base - several(1 + mod(i, 3))%base + several(2)%base - 5
  end do

  ! This one is written before it is read.
  !$omp target teams distribute parallel do private(overwritten)
  do i = 1, n
    overwritten%base = i
    r(i, 2) = overwritten%base
  end do
  if (any(r /= spread([(i, i = 1, n)], 2, 2))) error stop 1
  print '(a)', 'PASS'
end program
