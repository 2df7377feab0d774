! test: source run needed
! Mapping a component that is itself a derived type with an allocatable inside.
program p
  implicit none
  type inner
    integer, allocatable :: a(:)
  end type
  type outer
    integer :: tag
    type(inner) :: b
  end type
  type(outer) :: x, y
  integer :: i
  allocate(x%b%a(8), source=3)
  allocate(y%b%a(8), source=0)
  !$omp target teams distribute parallel do map(to: x%b) map(tofrom: y%b)
  do i = 1, 8
    y%b%a(i) = x%b%a(i) + i
  end do
  print "(a)", merge("PASS", "FAIL", all(y%b%a == [(3 + i, i = 1, 8)]))
end
