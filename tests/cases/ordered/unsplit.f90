! test: build run needed
program unsplit
  use omp_lib
  implicit none
  integer, parameter :: n = 40
  type counter
    integer :: value = 7
  end type
  type(counter) :: own
  integer :: i, next(1), order(n), owner(n), total
  logical :: ok

  ! A reduction in two parts of the loop.
  next = 0
  total = 0
  !$omp target parallel do ordered num_threads(8) reduction(+: total) map(tofrom: next, order)
  do i = 1, n
    total = total + i
    !$omp ordered
    next(1) = next(1) + 1
    order(next(1)) = i
    total = total + 1
    !$omp end ordered
  end do
  ok = is_in_order() .and. total == n*(n + 1)/2 + n

  ! A private variable with default values.
  next = 0
  !$omp target parallel do ordered num_threads(8) private(own) map(tofrom: next, order)
  do i = 1, n
    own%value = i
    !$omp ordered
    next(1) = next(1) + 1
    order(next(1)) = own%value
    !$omp end ordered
  end do
  ok = ok .and. is_in_order()

  ! The body asks for its thread.
  next = 0
  !$omp target parallel do ordered schedule(static, 1) num_threads(8) map(tofrom: next, order, owner)
  do i = 1, n
    owner(i) = omp_get_thread_num()
    !$omp ordered
    next(1) = next(1) + 1
    order(next(1)) = i
    !$omp end ordered
  end do
  ok = ok .and. is_in_order() .and. all(owner == [(mod(i - 1, 8), i = 1, n)])

  ! It asks in its ordered part, which is all of it.
  next = 0
  owner = -1
  !$omp target parallel do ordered schedule(static, 1) num_threads(8) map(tofrom: next, order, owner)
  do i = 1, n
    !$omp ordered
    next(1) = next(1) + 1
    order(next(1)) = i
    owner(i) = omp_get_thread_num()
    !$omp end ordered
  end do
  ok = ok .and. is_in_order() .and. all(owner == [(mod(i - 1, 8), i = 1, n)])
  print '(a)', merge('PASS', 'FAIL', ok)
contains
  logical function is_in_order()
    integer :: k
    is_in_order = all(order == [(k, k = 1, n)])
    order = 0
  end function
end program
