! test: source run needed
! A named mapper declared in a module of another file, used on enter data, update and exit data.
module boxes
  type box
    real, allocatable :: d(:)
  end type
  !$omp declare mapper(deep: box :: b) map(b%d)
end module
! file: first.f90
program p
  use boxes
  implicit none
  type(box) :: b
  integer :: i
  allocate(b%d(6), source=1.)
  !$omp target enter data map(mapper(deep), to: b)
  b%d = 4
  !$omp target update to(mapper(deep): b)
  !$omp target teams distribute parallel do
  do i = 1, 6
    b%d(i) = b%d(i) + 1
  end do
  !$omp target exit data map(mapper(deep), from: b)
  print "(a)", merge("PASS", "FAIL", all(b%d == 5))
end
