! test: source
module mortals ! as flang writes it
type mortal
contains
final :: finish
end type
real :: compiled(2)
end
! file: mortals.mod
subroutine errors()
  use mortals
  integer :: i
  integer, allocatable :: heap(:)
  type(mortal) :: m
  real :: a(2), r(9)
  !$omp target parallel do firstprivate(heap)
  do i = 1, 9
    if (allocated(heap)) heap(1) = i
  end do
  !$omp target firstprivate(m)
  !$omp end target
  !$omp target firstprivate(a) depend(in: a)
  !$omp end target
  !$omp target parallel workshare firstprivate(a)
  a(1) = 1
  !$omp end target parallel workshare
  !$omp target defaultmap(firstprivate: aggregate)
  r(1) = compiled(1)
  !$omp end target
end subroutine
