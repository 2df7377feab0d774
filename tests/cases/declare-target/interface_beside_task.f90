! test: source run needed
! A subroutine sends chunks of a local array to the device from host tasks.
subroutine work(ok)
  implicit none
  logical :: ok
  real :: a(40)
  integer :: lo, i
  interface
    real function twice(x)
      !$omp declare target
      real, intent(in) :: x
    end function
  end interface
  a = 1
  do lo = 1, 40, 10
    !$omp task shared(a)
    !$omp target map(a(lo:lo+9))
    !$omp parallel do
    do i = lo, lo + 9
      a(i) = twice(a(i))
    end do
    !$omp end target
    !$omp end task
  end do
  !$omp taskwait
  ok = all(a == 2)
end
real function twice(x)
  !$omp declare target
  real, intent(in) :: x
  twice = 2*x
end
program p
  logical :: ok
  call work(ok)
  print '(a)', merge('PASS', 'FAIL', ok)
end
