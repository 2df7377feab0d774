! test: build run needed
! A kernel must not copy the scalar components of a record that is already on the device.
program p
  use omp_lib
  implicit none
  type state
    real(8) :: dt
    real(8), allocatable :: u(:)
  end type
  type(state) :: s
  integer :: i
  s%dt = 1
  allocate(s%u(10), source=0d0)
  !$omp target enter data map(to: s, s%u)
  if (omp_get_num_devices() > 0) s%dt = 5  ! host only
  !$omp target teams distribute parallel do map(tofrom: s)
  do i = 1, 10
    s%u(i) = s%dt
  end do
  !$omp target update from(s%u)
  print "(a)", merge("PASS", "FAIL", all(s%u == 1))
end
