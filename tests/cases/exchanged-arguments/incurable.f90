! test: build
module steps
contains
  real function stepped(x, y)
    !$omp declare target
    real :: x(4), y(4)
    y(1) = x(2)
    stepped = y(2)
  end function
end module
! file: steps.f90
subroutine run(r)
  use steps
  real :: r(8), a(4), b(4)
  !$omp target teams distribute parallel do private(a, b)
  do k = 1, 8
    a(2) = k
    if (stepped(a, b) > 0) r(k) = stepped(b, a)
  end do
  !$omp target
  r(1) = stepped(a, b)
  !$omp atomic
  r(2) = r(2) + stepped(b, a)
  !$omp end target
  !$omp target
  r(1) = stepped(a, b)
  do 10 k = 1, 2
10 r(k) = stepped(b, a)
  !$omp end target
  !$omp target
  r(1) = stepped(a, b)
  r = r*stepped(b, a)
  !$omp end target
end subroutine
