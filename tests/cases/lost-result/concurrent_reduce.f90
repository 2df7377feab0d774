! test: source -fdo-concurrent-to-openmp=device
! do concurrent mapped to the device, with a min reduction.
program p
  implicit none
  real :: dt, c(50)
  integer :: i
  c = 9
  c(31) = 4
  dt = 100
  do concurrent (i = 1:50) reduce(min: dt)
    dt = min(dt, c(i))
  end do
  print "(a)", merge("PASS", "FAIL", dt == 4)
end
