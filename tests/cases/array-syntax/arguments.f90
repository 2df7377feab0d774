! test: build run heap needed gfortran
module callees
  implicit none
  type field
    real, pointer :: values(:) => null()
    integer :: mark = 0
  end type
contains
  subroutine number(fields, n)
    !$omp declare target
    integer :: n
    type(field) :: fields(n)
    fields(n)%mark = n
  end subroutine
  subroutine number_last(fields)
    !$omp declare target
    type(field) :: fields(:)
    call number(fields, size(fields))
  end subroutine
  pure function cross(a, b)
    !$omp declare target
    real, intent(in) :: a(3), b(3)
    real :: cross(3)
    cross = [a(2)*b(3) - a(3)*b(2), a(3)*b(1) - a(1)*b(3), a(1)*b(2) - a(2)*b(1)]
  end function
  subroutine double_and_move(x, at)
    !$omp declare target
    real :: x(3)
    integer :: at
    x(1) = 2*x(1)
    at = 2
  end subroutine
  subroutine tally(counts, n, bin)
    !$omp declare target
    integer :: n, bin, counts(n)
    !$omp atomic
    counts(bin) = counts(bin) + 1
  end subroutine
  ! Every thread passes the same array, so a copy would lose counts.
  subroutine histogram(counts, iterations)
    integer :: counts(:), iterations, i
    !$omp target teams distribute parallel do map(tofrom: counts)
    do i = 1, iterations
      call tally(counts, 2, 1 + mod(i, 2))
    end do
  end subroutine
end module
program arguments
  use callees
  implicit none
  real :: m(3, 3), r(3)
  type(field) :: fields(3)
  integer :: row, counts(2)
  m = reshape([1, 0, 5, 0, 1, 5, 0, 0, 5], [3, 3])
  counts = 0
  row = 1
  !$omp target map(tofrom: m, r, row, fields)
  r = [1, 2, 1] + cross(m(1, :), 2*m(2, :))
  r(:row + 1) = r(row + 1:1:-1) + spread(abs(m(1, 2)), 1, row + 1)
  call double_and_move(m(row, :), row)
  call number_last(fields(1:3:2))
  call number_last(fields(1:1))
  !$omp end target
  call histogram(counts, 1000)
  if (any(fields%mark /= [1, 0, 2])) error stop
  if (all(r == [2, 1, 3]) .and. all(m(:, 1) == [2, 0, 5]) .and. all(counts == 500)) print '(a)', 'PASS'
end program
