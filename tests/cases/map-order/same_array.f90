! test: build run needed
! Not conforming Fortran (aliased dummies), but works on the host.
program p
  real :: a(50)
  a = 1
  call add(a, a)
  print '(a)', merge('PASS', 'FAIL', all(a == 2))
contains
  subroutine add(x, y)
    real :: x(50), y(50)
    !$omp target teams distribute parallel do map(to: y) map(tofrom: x)
    do i = 1, 50
      x(i) = x(i) + y(i)
    end do
  end subroutine
end
