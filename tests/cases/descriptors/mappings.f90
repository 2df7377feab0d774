! test: build run gfortran spmd static-stack
module state
  implicit none
  real(8), allocatable :: a(:), b(:)
contains
  subroutine add_one(first, last)
    integer :: first, last, i
    !$omp target teams distribute parallel do
    do i = first, last
      b(i) = a(i) + 1
    end do
  end subroutine

  subroutine add_one_mapped(x, y)
    real(8), allocatable, intent(in) :: x(:)
    real(8), allocatable, intent(inout) :: y(:)
    integer :: i
    !$omp target teams distribute parallel do map(to: x) map(from: y)
    do i = lbound(x, 1), ubound(x, 1)
      y(i) = x(i) + 1
    end do
  end subroutine

  subroutine refill(first, last)
    integer :: first, last, i
    if (allocated(a)) deallocate (a, b)
    allocate (a(first:last), b(first:last))
    a = [(i, i = first, last)]
    b = 0
  end subroutine
end module

program mappings
  use state
  implicit none
  real(8), allocatable :: moved(:)

  call add_one(1, 0) ! never allocated
  call refill(-3, 600)
  call add_one(-3, 600) ! not mapped
  if (any(b /= a + 1)) stop 1

  call refill(7, 90) ! reallocated, and present with stale host data
  !$omp target enter data map(to: a, b)
  a = -1
  call add_one(7, 90)
  !$omp target exit data map(from: a, b)
  if (any(b /= a + 1)) stop 2

  call refill(0, 99)
  !$omp target data map(to: a(20:59)) map(tofrom: b(20:59))
  call add_one(20, 59) ! partly present
  !$omp end target data
  if (any(b(20:59) /= a(20:59) + 1) .or. any(b(:19) /= 0) .or. any(b(60:) /= 0)) stop 3

  call refill(-5, 40)
  call add_one_mapped(a, b)
  if (any(b /= a + 1)) stop 4

  call refill(1, 0) ! no elements
  call add_one(1, 0)

  call refill(1, 50)
  call move_alloc(a, moved) ! gone, with its old bounds still in the descriptor
  call add_one(1, 0)
  if (any(b /= 0)) stop 5
  print '(a)', 'PASS'
end program
