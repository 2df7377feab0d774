! test: source
module hidden
  private
  integer, parameter :: wp = 8, extent = 2
  type secret
    real :: x
  end type
  real(wp), public :: of_hidden_kind
  real, public :: of_hidden_size(extent)
  type(secret), public :: of_hidden_type
end module

module types
  type initialised
    real :: x = 1
  end type
  type growing
    real, allocatable :: x(:)
  end type
  type finalised
    real :: x
  contains
    final :: finish
  end type
contains
  subroutine finish(self)
    type(finalised) :: self
  end subroutine
end module

subroutine storage(n, maybe, text, shape_of_caller)
  use hidden
  use types
  implicit none
  integer :: n, i, twin, other, member, listed, in_function, f, last, shared_inside, also_allocated
  real, allocatable :: heap(:)
  real, pointer :: link
  real, optional :: maybe
  real, volatile :: changing
  character(*) :: text
  character :: old_style*4
  real :: shape_of_caller(:)
  type(initialised) :: fresh, several(2)
  type(growing) :: grown
  type(finalised) :: mortal
  equivalence (twin, other)
  common /store/ member
  namelist /group/ listed
  f(i) = i + in_function
  !$omp target teams distribute parallel do private(heap, link, maybe, changing, text, old_style, shape_of_caller) &
  !$omp& private(twin, /store/, listed, in_function, fresh, several, grown, mortal, last, also_allocated) &
  !$omp& private(of_hidden_kind, of_hidden_size, of_hidden_type) allocate(also_allocated)
  do i = 1, last
  end do
  !$omp target teams distribute private(shared_inside)
  do i = 1, n
    shared_inside = i
    !$omp parallel
    shape_of_caller(i) = shared_inside
    !$omp end parallel
  end do
end subroutine

subroutine elsewhere(n)
  use not_found
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    t = i
  end do
end subroutine

subroutine included(n)
  real :: t
  include 'not_found.inc'
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    t = i
  end do
end subroutine
