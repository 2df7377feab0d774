! test: source build run
! The condition is evaluated once.
module m
  integer :: calls = 0
contains
  logical function is_large(n)
    integer, intent(in) :: n
    calls = calls + 1
    is_large = n > 100
  end function
end module
program p
  use m
  implicit none
  integer :: a(200), i
  a = 0
  !$omp target teams distribute parallel do if(is_large(200)) map(tofrom: a)
  do i = 1, 200
    a(i) = a(i) + 1
  end do
  print '(a)', merge('PASS', 'FAIL', all(a == 1) .and. calls <= 1)
end program
