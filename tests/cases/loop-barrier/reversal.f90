! test: source build run needed gfortran
module passes
contains
  ! Gives its argument, but later in some wavefronts than in others.
  pure integer function late(i)
    !$omp declare target
    integer, intent(in) :: i
    integer :: k, x
    x = 1
    do k = 1, 20*mod(i - 1, 256)
      x = mod(3*x + k, 1009)
    end do
    late = merge(i, 0, x >= 0)
  end function

  subroutine reverse(from, to, n)
    !$omp declare target
    integer :: n, i, from(n), to(n)
    !$omp do
    do i = 1, n
      to(i) = from(n + 1 - i)
    end do
    !$omp end do
  end subroutine
end module

program reversal
  use passes
  implicit none
  integer, parameter :: n = 600
  integer :: i, a(n), b(n), c(n)
  !$omp target parallel map(from: a, b, c)
  !$omp loop
  do i = 1, n
    a(i) = late(i)
  end do
  call reverse(a, b, n)
  !$omp do
  do i = 1, n
    c(i) = b(n + 1 - i)
  end do
  !$omp end do nowait
  !$omp end target parallel
  if (any(c /= a)) error stop 1
  print '(a)', 'PASS'
end program
