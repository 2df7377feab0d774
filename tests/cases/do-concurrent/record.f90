! test: build run needed -fdo-concurrent-to-openmp=device
! do concurrent mapped to the device, over a nested allocatable component, with a local scalar.
program p
  implicit none
  type inner
    real(8), allocatable :: h(:,:)
  end type
  type model
    type(inner) :: st
    real(8) :: dt
  end type
  type(model) :: m
  real(8) :: t
  integer :: i, j
  m%dt = 2
  allocate(m%st%h(6, 5), source=1d0)
  do concurrent (j = 1:5, i = 1:6) local(t)
    t = m%dt*i
    m%st%h(i, j) = m%st%h(i, j) + t
  end do
  print "(a)", merge("PASS", "FAIL", sum(m%st%h) == 240)
end
