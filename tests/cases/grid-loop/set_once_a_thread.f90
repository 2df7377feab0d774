! test: build run
! Its reduction counter tells a thread which iteration is its first.
program p
  implicit none
  integer, parameter :: n = 500000
  integer :: i, done
  real :: a(n), w(2)
  done = 0
  !$omp target teams distribute parallel do private(w) reduction(+: done) map(from: a)
  do i = 1, n
    if (done == 0) then
      w(1) = 1; w(2) = 2
    end if
    a(i) = w(1) + w(2)
    done = done + 1
  end do
  if (done == n .and. all(a == 3)) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', count(a /= 3)
  end if
end program
