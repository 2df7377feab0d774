! test: source build run needed
module shapes
  implicit none
  type base
    integer :: tag = 7
  end type
  type, extends(base) :: point
    real :: x(2)
  end type
  type link
    type(link), pointer :: next
    type(base) :: value
  end type
end module
! file: shapes.f90
program types
  use shapes
  implicit none
  type(point) :: p(3), one
  character(2) :: words(2)
  real, allocatable :: whole(:), single
  type(link), target :: head, tail
  integer :: size, last
  allocate (whole(0:1), single)
  one = point(1, [2, 3])
  !$omp target map(from: p, words, last) map(tofrom: whole, single)
  p = one
  p(1) = point(x=[one%x(2), 5.0])
  p(2:3) = p(1:2)
  words = 'ab'
  whole = p(3)%x
  single = 4
  tail%value%tag = 9
  tail%next => head
  head%next => tail
  head = head%next
  last = head%value%tag
  !$omp end target
  if (last /= 9) error stop
  if (all(p%tag == [7, 7, 1]) .and. p(2)%x(2) == 5 .and. whole(0) == 2 .and. single == 4 .and. words(2) == 'ab') &
    print '(a)', 'PASS'
end program
