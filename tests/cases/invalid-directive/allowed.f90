! test: source build run
! What looks like a mistake, and is none.
program p
  implicit none
  integer, parameter :: n = 8
  integer :: a(n), i, j, x
  x = 1
  !$omp target teams distribute parallel do default(none) shared(a) firstprivate(x) schedule(static, 1) map(from: a)
  do i = 1, n
    a(i) = 0
    inner: do j = 1, n
      if (j > i) exit inner
      if (j < 0) exit
      block
        integer :: step
        step = x
        a(i) = a(i) + step
      end block
    end do inner
    if (i > 0) cycle
  end do
  print '(a)', merge('PASS', 'FAIL', all(a == [(i, i = 1, n)]))
end program
