! test: source build run needed gfortran
module log
contains
  subroutine record(entries, count, x)
    !$omp declare target
    integer :: entries(:), count, x
    !$omp ordered
    count = count + 1
    entries(count) = x
    !$omp end ordered
  end subroutine
end module

program serial
  use omp_lib
  use log
  implicit none
  integer, parameter :: n = 600
  integer :: i, j, x, grid(0:9, 0:9), owner(n), seen, entries(n), count
  grid = 1
  !$omp target parallel do ordered(2)
  do j = 1, 9
    do i = 1, 9
      !$omp ordered depend(sink: j - 1, i) depend(sink: j, i - 1)
      grid(i, j) = grid(i - 1, j) + grid(i, j - 1)
      !$omp ordered depend(source)
    end do
  end do

  ! The program can tell which thread runs what.
  seen = 0
  !$omp target parallel do ordered schedule(static, 4) num_threads(3) map(tofrom: seen)
  do i = 1, n
    !$omp ordered
    seen = seen + 1
    owner(seen) = omp_get_thread_num() + 3*i
    !$omp end ordered
  end do

  count = 0
  !$omp target parallel do ordered private(x) map(tofrom: count)
  do i = 1, n
    x = 2*i
    call record(entries, count, x)
  end do
  if (grid(9, 9) /= 48620) error stop 1
  if (any(owner /= [(mod((i - 1)/4, 3) + 3*i, i = 1, n)])) error stop 2
  if (any(entries /= [(2*i, i = 1, n)])) error stop 3
  print '(a)', 'PASS'
end program
