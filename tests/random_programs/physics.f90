! The procedures, types and data that the random programs use.
module physics
  implicit none
  type pair
    integer :: u, v
  end type
  type doubled
    integer :: u
  end type
  type span
    integer :: low = 1, high = 2
  end type
  integer, parameter :: primes(4) = [2, 3, 5, 7]
  integer, allocatable :: shared_a(:, :), shared_r(:, :)
  interface operator(+)
    module procedure add
  end interface
  interface operator(.mix.)
    module procedure mix
  end interface
  interface assignment(=)
    module procedure double_it, take_first
  end interface
  interface shift
    module procedure shift_one, shift_all
  end interface
contains
  pure type(pair) function add(a, b)
    !$omp declare target
    type(pair), intent(in) :: a, b
    add%u = a%u + b%v
    add%v = a%v - b%u
  end function
  elemental integer function mix(a, b)
    !$omp declare target
    integer, intent(in) :: a, b
    mix = mod(3*a + b, 11)
  end function
  pure subroutine double_it(left, right)
    !$omp declare target
    type(doubled), intent(inout) :: left
    integer, intent(in) :: right
    left%u = mod(left%u + 2*right, 13)
  end subroutine
  pure subroutine take_first(left, right)
    !$omp declare target
    integer, intent(out) :: left
    type(pair), intent(in) :: right
    left = right%u
  end subroutine
  pure subroutine shift_one(x)
    !$omp declare target
    integer, intent(inout) :: x
    x = x + 1
  end subroutine
  pure subroutine shift_all(x)
    !$omp declare target
    integer, intent(inout) :: x(4)
    integer :: k
    do k = 1, 4
      call shift_one(x(k))
    end do
  end subroutine
  elemental subroutine raise(x, by)
    !$omp declare target
    integer, intent(inout) :: x
    integer, intent(in) :: by
    x = x + by
  end subroutine
  pure integer function weigh(x)
    !$omp declare target
    integer, intent(in) :: x(:)
    weigh = mod(x(1) + 2*x(size(x)) + sum(x), 17)
  end function
  subroutine rotate(x, count)
    !$omp declare target
    integer, intent(in) :: count
    integer, intent(inout) :: x(count)
    integer :: first, k
    first = x(1)
    do k = 2, count
      x(k - 1) = x(k)
    end do
    x(count) = first
  end subroutine
  subroutine blend(into, from)
    !$omp declare target
    integer, intent(out) :: into(2)
    integer, intent(in) :: from(2)
    into(1) = from(1) + from(2)
    into(2) = from(1) - 2*from(2)
  end subroutine
  subroutine halve(x, by)
    !$omp declare target
    integer, intent(inout) :: x
    integer, intent(in), optional :: by
    x = x/2
    if (present(by)) call raise(x, by)
  end subroutine
  pure function ramp(x)
    !$omp declare target
    integer, intent(in) :: x
    integer :: ramp(4), k
    do k = 1, 4
      ramp(k) = mod(x*k, 5)
    end do
  end function
  integer function counted(calls)
    !$omp declare target
    integer, intent(inout) :: calls
    calls = calls + 1
    counted = 2
  end function
  subroutine fill(a, r, c, h, s, n)
    integer :: n, a(4, n), r(4, n), c(4), h(3), s, k
    a = reshape([(mod(k*k, 7), k = 1, 4*n)], [4, n])
    r = 1; c = [3, 1, 4, 1]; h = 100; s = 0
  end subroutine
  subroutine show(seed, r, h, s, n)
    integer :: seed, n, r(4, n), h(3), s, k
    print '(*(i0, 1x))', seed, s, h, sum(r*reshape([(1 + mod(k, 13), k = 1, 4*n)], [4, n]))
  end subroutine
end module
