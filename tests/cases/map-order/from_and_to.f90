! test: build run needed
module m
contains
  subroutine add(x, y)
    real :: x(4), y(4)
    !$omp target map(from: x) map(to: y)
    do i = 1, 4
    x(i) = y(i) + 1
    end do
    !$omp end target
  end subroutine
end module
! file: m.f90
program p
  use m
  real :: a(4)
  a = 1
  call add(a, a)
  if (all(a == 2)) print '(a)', 'PASS'
end
