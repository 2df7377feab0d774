! test: build run
! A subroutine of the user has the name of an intrinsic function.
subroutine scale(x)
  !$omp declare target
  real(8) :: x
  x = 2*x
end subroutine
program p
  implicit none
  real(8) :: r(5)
  integer :: i
  r = 3
  !$omp target teams distribute parallel do map(tofrom: r)
  do i = 1, 5
    call scale(r(i))
  end do
  print "(a)", merge("PASS", "FAIL", all(r == 6))
end
