! test: source
module kinds
  implicit none
  type list
    real, allocatable :: items(:)
  end type
  type counted
    integer :: n = 0
  end type
  interface operator(.x.)
    module procedure cross
  end interface
contains
  function cross(a, b)
    real, intent(in) :: a(3), b(3)
    real :: cross(3)
  end function
  impure elemental real function noisy(x)
    real, intent(in) :: x
  end function
  subroutine fill(x, n)
    integer :: n
    real :: x(n)
  end subroutine
  subroutine values(u, m, big, lists, counts, words, any_type, assumed, maybe, n, abs)
    !$omp declare target
    real :: u(3), m(3, 3), big(2000), assumed(:), abs
    type(list) :: lists(2)
    type(counted) :: counts(2)
    character(4) :: words(2)
    class(counted), allocatable :: any_type
    real, optional :: maybe(3)
    integer :: n, i, j
    u = u .x. u(3:1:-1)
    u = noisy(u)
    u = max(u(3:1:-1), 0.0, maybe)
    lists(1) = lists(2)
    counts = counts(2:1:-1)
    words = words(2:1:-1)
    any_type = counts(1)
    big = big(2000:1:-1)
    u = norm2(m, n)
    n = findloc(u, 1.0, 1, back=n > 0)
    m = reshape(m, [3, 3], order=[2, 1])
    u = pack(u(3:1:-1), .true.)
    u = [((u(j), j=1, i), i=1, 2)]
    abs = norm2(u)
    call fill(assumed, n)
    forall (i=1:3)
      where (m(:, i) > 0) m(:, i) = 0
    end forall
    forall (i=1:3) m(:, i) = m(i, :)
    !$omp simd
    do i = 1, int(norm2(u))
    end do
    where (u > 0)
#ifdef TWICE
      u = 2*u
#endif
    end where
    do 10 i = 1, 2
      if (n > 0) goto 10
10  u = u(3:1:-1)
  end subroutine
end module
subroutine kernels(a, n)
  real :: a(n)
  !$omp target
  a = 2*a(n:1:-1)
  a(1) = sum(norm2(reshape(a, [2, 2]), n))
  !$omp parallel workshare
  a(2:3) = a(1:2)
  !$omp end parallel workshare
  !$omp end target
end subroutine
subroutine unknown(u)
  use not_found
  real :: u(3)
  !$omp target
  u = elsewhere(1, :) + sum(other)
  call take(elsewhere(1, :))
  !$omp end target
end subroutine
module assigned
  type pair
    real :: a, b
  end type
  interface assignment(=)
    module procedure swap
  end interface
contains
  subroutine swap(to, from)
    type(pair), intent(out) :: to
    type(pair), intent(in) :: from
  end subroutine
  subroutine copy(p, q, x)
    !$omp declare target
    type(pair) :: p(2), q
    p = pair(x, x)
  end subroutine
end module
module sealed
  type inner
    real :: a
  end type
  type outer
    private
    type(inner) :: part
  end type
end module
subroutine outside(a, b)
  use sealed
  !$omp declare target
  type(outer) :: a, b
  a = b
end subroutine
subroutine listed_names_only(x)
  use not_found, only: something
  !$omp declare target
  type pair
    real :: a, b
  end type
  type(pair) :: x(2)
  x = x(1)
end subroutine
