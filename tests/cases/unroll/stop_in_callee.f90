! test: build
! A callee may stop the loop before its subscript is out of bounds.
module m
contains
  pure subroutine check(k, bad)
    !$omp declare target
    integer, intent(in) :: k
    integer, intent(inout) :: bad
    if (k > 3) error stop 'too many species'
  end subroutine
end module
program p
  use m
  real :: t(3), a(1)
  integer :: k, n, bad
  n = 5
  !$omp target map(from: a)
  block
    real :: t(3)
    do k = 1, n
      call check(k, bad)
      t(k) = k
    end do
    a(1) = t(1) + t(3)
  end block
  !$omp end target
  print *, 'FAIL: did not stop'
end program
