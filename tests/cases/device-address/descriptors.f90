! test: source build run needed
! A module's allocatable, a saved pointer and an assumed-shape dummy each give their address on the device.
module m
  real(8), allocatable, target :: buffer(:)
  real(8), pointer :: view(:)
  integer(8) :: got(3)
contains
  subroutine send(x, at)
    real(8) :: x(*)
    integer :: at
    got(at) = loc(x)
  end subroutine
  subroutine exchange(halo)
    real(8) :: halo(:)
    !$omp target data use_device_addr(halo, buffer, view)
    call send(halo, 1)
    call send(buffer, 2)
    call send(view, 3)
    !$omp end target data
  end subroutine
end module
program p
  use m
  integer(8) :: want
  allocate (buffer(0:9), source=1d0)
  view => buffer
  !$omp target enter data map(to: buffer)
  !$omp target map(from: want)
  want = loc(buffer(0))
  !$omp end target
  call exchange(buffer)
  if (all(got == want)) print '(a)', 'PASS'
end program
