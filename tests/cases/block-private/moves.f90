! test: source run gfortran
module kinds
  implicit none
  integer, parameter :: wp = selected_real_kind(12), width = 3
  type pair
    real(wp) :: left, right(2)
  end type
  real(wp) :: scratch(0:width)
contains
  pure subroutine split(x, parts)
    !$omp declare target
    real(wp), intent(in) :: x
    real(wp), intent(out) :: parts(2)
    parts(1) = x/4
    parts(2) = 3*x/4
  end subroutine
end module
! file: kinds.f90
program moves
  use kinds, only: dp => wp, width, pair, split, wp, scratch
  implicit none
  integer, parameter :: n = 300
  integer :: i, j, k, m
  real(dp) :: r(n, 6), t, u(width, 2), &  ! the work arrays
              v(8), unused
  real(dp), target :: w
  dimension w(2)
  type(pair) :: p
  m = 5
  r = 0

  ! Every branch writes t.
  !$omp target teams distribute parallel do private(t, unused) private(i)
  do i = 1, n
    if (mod(i, 2) == 0) then
      t = i
    else if (i > 0) then
      t = i
    else
      t = 0
    end if
    r(i, 1) = t
  end do

  ! Loops write all that is read, with constant and with symbolic bounds.
  !$omp target teams distribute parallel do &
  !$omp&  private(u, v, & ! arrays
  !$omp&          j, k) map(tofrom: r)
  do i = 1, n
    do k = 1, 2
      do j = width, 1, -1
        u(j, k) = i
      end do
    end do
    v(1) = 0
    do j = 2, m
      v(j) = u(2, 1)
    end do
    do j = 1, m
      r(i, 2) = r(i, 2) + v(j)/4
    end do
  end do

  ! A type and a variable of another module, an attribute statement, and an intent(out) argument.
  !$omp target teams loop private(p, scratch, w)
  do i = 1, n
    call split(real(i, dp), w)
    p%left = w(1); p%right(1) = w(2)
    scratch(0) = p%left + p%right(1)
    r(i, 3) = scratch(0)
  end do

  !$omp target parallel private(t)
  !$omp do
  do i = 1, n; t = i; r(i, 4) = t; end do
  !$omp end target parallel

  !$omp target teams distribute parallel do collapse(2) private(t)
  do 10 j = 5, 6
  do 10 i = 1, n
    t = i
    if (i < 0) goto 10
    r(i, j) = t
10 continue

  do i = 1, n
    if (any(r(i, :) /= i)) error stop 1
  end do
  print '(a)', 'PASS'
end program
