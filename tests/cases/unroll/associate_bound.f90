! test: build run
! The body changes the bound under another name.
program p
  implicit none
  integer :: left(4), i, k
  real :: a(4), t(3)
  left = 3
  !$omp target teams distribute parallel do private(t) map(from: a)
  do i = 1, 4
    t(1) = 0; t(2) = 0; t(3) = 0
    associate (m => left(i))
      do k = 1, m
        t(k) = k
        left(i) = left(i) - 1
      end do
    end associate
    a(i) = t(1) + t(2) + t(3)
  end do
  if (all(a == 6) .and. all(left == 0)) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', a, left
  end if
end program
