! test: source
module m
contains
  real function f(n, x)
    !$omp declare target
    integer :: n, k
    real :: x, w(n)
    do k = 1, n
      w(k) = x*k
    end do
    call twice(w, n)
    f = w(1 + mod(int(x), n))
  end function
  subroutine twice(w, n)
    real :: w(n)
    do k = 2, n
      w(k) = w(k) + w(k - 1)
    end do
  end subroutine
end module
program p
  use m
  real :: a(1000)
  integer :: i, n
  n = 20 + command_argument_count()
  !$omp target teams distribute parallel do
  do i = 1, 1000
    a(i) = f(n, real(i))
  end do
  if (all(a == [(f(n, real(i)), i = 1, 1000)])) print '(a)', 'PASS'
end
