! test: source build run needed
! Each kind of optional argument is tested in a kernel, passed on from one, and named in data directives.
module m
  type factor
    real(8) :: v
  end type
contains
  subroutine inner(y, s, e, d, r)
    !$omp declare target
    real(8) :: y
    real(8), optional :: s, e(2), d(:)
    type(factor), optional :: r
    if (present(s)) y = y + s
    if (present(e)) y = y + e(2)
    if (present(d)) y = y + d(2)
    if (present(r)) y = y + r%v
  end subroutine
  subroutine add(y, s, e, d, r, total)
    real(8) :: y(9)
    real(8), optional :: s, e(2), d(:), total
    type(factor), optional :: r
    integer :: i
    !$omp target data map(to: e, r) map(tofrom: y)
    !$omp target update to(e)
    !$omp target teams distribute parallel do
    do i = 1, 9
      if (present(s)) y(i) = y(i) + s
      if (present(e) .and. present(d)) y(i) = y(i) + e(2) + d(2)
      if (present(r)) y(i) = y(i) + r%v
    end do
    !$omp target teams distribute parallel do map(to: e)
    do i = 1, 9
      call inner(y(i), s, e, d, r)
    end do
    !$omp target map(tofrom: total)
    if (present(total)) total = y(1)
    !$omp end target
    !$omp end target data
  end subroutine
end module
program p
  use m
  real(8) :: y(9), total, e(2) = [0, 10], d(2) = [0, 100]
  y = 0
  call add(y, 1d0, e, d, factor(1000), total)
  call add(y)
  call add(y, r=factor(5))
  if (all(y == 2232) .and. total == 2222) print '(a)', 'PASS'
end program
