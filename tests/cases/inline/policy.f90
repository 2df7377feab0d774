! test: source
module library
  type :: gas
    real :: gamma
  contains
    procedure :: update => update_gas
  end type
  interface either
    module procedure large, tiny_integer
  end interface
contains
  subroutine small(x)
    !$omp declare target
    real :: x(4)
    x(1) = (x(1)*x(2) + x(3)*x(4))/(x(1)*x(3) - x(2)*x(4)) + (x(1) - x(2))*(x(3) - x(4))
    x(2) = (x(1)*x(2) - x(3)*x(4))/(x(1)*x(3) + x(2)*x(4)) + (x(1) + x(2))*(x(3) + x(4))
  end subroutine
  subroutine medium(x)
    !$omp declare target
    real :: x(4)
    call small(x); call small(x); call small(x); call small(x); call small(x); call small(x)
  end subroutine
  subroutine large(x)
    !$omp declare target
    real :: x(4)
    call medium(x); call medium(x); call medium(x); call medium(x); call medium(x); call medium(x)
  end subroutine
  subroutine tiny_integer(x)
    integer :: x(4)
  end subroutine
  real function large_value(x)
    !$omp declare target
    real :: x(4)
    call large(x)
    large_value = x(1)
  end function
  subroutine update_gas(self, x)
    !$omp declare target
    class(gas) :: self
    real :: x(4)
    call large(x)
  end subroutine
  subroutine fail(x)
    !$omp declare target
    real :: x(4)
    call medium(x)
    print *, x(1)
  end subroutine
  recursive subroutine ping(x, n)
    real :: x(4)
    call large(x)
    if (n > 0) call ping(x, n - 1)
  end subroutine
  subroutine open_ended(x)
    real :: x(4)
    call large(x)
    call elsewhere(x)
  end subroutine
end module
! file: library.f90
subroutine run(a, n, any_gas)
  use library
  real :: a(4, n), t(4)
  type(gas) :: air
  class(gas) :: any_gas
  ! Only large procedures with private arrays, however they are named.
  !$omp target parallel private(t)
  call small(t)
  call medium(t)
  call large(a(:, 1))
  call either(t)
  if (n > 0) call air%update(t)
  call any_gas%update(t)
  a(1, 1) = large_value(t)
  !$omp end target parallel
  ! Error paths.
  !$omp target
  block
  real :: t(4)
  if (n < 0) call fail(a(1, 1))
  if (n < 1) call fail(t)
  select case (n)
  case (2)
    call medium(a(1, 1))
    call small(a(1, 1))
    stop 2
  case default
    call medium(a(1, 2))
  end select
  end block
  !$omp end target
  ! The user's directives, and the budget, which they use too.
  !$omp target parallel private(t)
  !dir$ noinline
  call large(t)
  !dir$ forceinline
  do k = 1, 2
    call large(t)
    call large(t)
  end do
  call large(t)
  call large(t)
  call large(t)
  !$omp end target parallel
  ! Calls that cannot be forced.
  !$omp target parallel private(t)
  call ping(t, 2)
  call open_ended(t)
  if (large_value(t) > 0) a(1, 1) = 0
  !$ call large(t)
  ! offlift: skip
  call large(t)
  !$omp end target parallel
end subroutine
