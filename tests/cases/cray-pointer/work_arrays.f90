! test: build run needed
module columns
  implicit none
contains
  subroutine column(stack, n, start, total)
    !$omp declare target
    integer(8), intent(in) :: stack
    integer, intent(in) :: n
    real(8), intent(in) :: start
    real(8), intent(out) :: total
    real(8) :: first(0:n - 1, 2), second, same, twice, x
    integer :: k
    pointer (at_first, first), (at_second, second(*))
    POINTER(stack, same)
    twice(x) = 2*x
    same = start
    at_first = stack
    do k = 1, n - 1
      first(k, 1) = first(k - 1, 1) + 1
    end do
    if (n > 0) at_second = at_first + 8*n
    do k = 1, n
      second(k) = twice(first(k - 1, 1))
    end do
    total = first(0, 2) + first(n - 1, 2)
  end subroutine
end module

program main
  use columns
  real(8) :: work(10, 100), totals(100)
  integer :: i
  !$omp target teams distribute parallel do map(alloc: work)
  do i = 1, 100
    call column(loc(work(1, i)), 5, real(i, 8), totals(i))
  end do
  if (all(totals == [(4*i + 8, i = 1, 100)])) print '(a)', 'PASS'
end program
