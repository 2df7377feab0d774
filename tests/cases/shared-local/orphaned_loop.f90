! test: source build run
! New threads would share the callee's loop.
module g
contains
  subroutine axpy(x)
    !$omp declare target
    real :: x(4)
    integer :: k
    !$omp do
    do k = 1, 4
      x(k) = x(k) + 1
    end do
  end subroutine
end module
program m
  use g
  real :: a(4, 300), t(4)
  integer :: i, j
  a = 1
  !$omp target teams distribute private(t)
  do i = 1, 300
    !$omp parallel do
    do j = 1, 4
      t(j) = a(j, i)*j
    end do
    a(1, i) = t(1) + t(4)
    call axpy(a(:, i))
  end do
  if (all(a(1, :) == 6) .and. all(a(4, :) == 2)) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', count(a(1, :) /= 6)
  end if
end program
