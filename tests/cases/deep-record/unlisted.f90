! test: source build run needed
! A kernel uses both kinds of component of a record that no clause lists, and that is or is not on the device.
module m
  type model
    real(8), allocatable :: h(:)
    real(8) :: dt, seen
  end type
contains
  subroutine step(x)
    type(model) :: x
    !$omp target
    x%h(2) = x%h(2) + x%dt
    x%seen = x%h(2)
    !$omp end target
  end subroutine
end module
program p
  use m
  type(model) :: a, b
  a = model([1, 1], 2, 0)
  b = a
  call step(a)
  !$omp target enter data map(to: b, b%h)
  b%dt = 50
  call step(b)
  call step(b)
  if (b%h(2) /= 1) stop 1
  !$omp target update from(b)
  if (a%h(2) == 3 .and. a%seen == 3 .and. b%h(2) == 5 .and. b%seen == 5) print '(a)', 'PASS'
end program
