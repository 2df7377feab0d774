! test: build run needed
! What one kernel leaves in an array of records must be there for the next, however the array is passed.
module points
  implicit none
  type point
    integer :: id
    real(8) :: level
  end type
  type(point), allocatable :: all(:)
contains
  subroutine enter(n)
    integer :: n
    allocate (all(n), source=point(1, 0))
    !$omp target enter data map(to: all)
  end subroutine

  subroutine raise(level, n)
    integer :: n, i
    real(8) :: level(2, n)
    !$omp target teams distribute parallel do
    do i = 1, n
      level(2, i) = level(2, i) + 1
    end do
  end subroutine

  subroutine double(given, n, other)
    integer :: n, i, loc
    type(point) :: given(n)
    type(point), optional :: other
    loc = 2
    !$omp target teams distribute parallel do nowait
    do i = 1, n
      given(i)%level = loc*given(i)%level
    end do
    !$omp taskwait
    if (present(other)) then
      !$omp target data map(given(1:n), other)
      !$omp target
      given(1)%level = given(1)%level + other%level
      !$omp end target
      !$omp end target data
    end if
  end subroutine
end module

program main
  use, intrinsic :: iso_c_binding
  use points
  type(point) :: absent(2)
  real(8), pointer :: raw(:, :)
  call enter(4)
  call as_reals(all)
  call double(all, 4, point(0, 5))
  !$omp target exit data map(from: all)
  absent = point(1, 3)
  !$omp parallel num_threads(2) default(firstprivate) shared(absent)
  !$omp single
  !$omp target
  absent(1)%id = 2
  !$omp end target
  !$omp end single
  !$omp end parallel
  call double(absent, 2)
  if (all(1)%level == 7 .and. all(4)%level == 2 .and. absent(2)%level == 6) print '(a)', 'PASS'
contains
  subroutine as_reals(records)
    type(point), target :: records(4)
    call c_f_pointer(c_loc(records), raw, [2, 4])
    call raise(raw, 4)
  end subroutine
end program
