! test: build run
module kernels
contains
  subroutine combined(a, n, total)
    real :: a(n), t
    !$omp target parallel do private(t) firstprivate(n) reduction(+: total) schedule(dynamic) map(from: a) if(target: n > 0)
    do i = 1, n
      t = 1
      a(i) = t
      total = total + t
    end do
  end subroutine
  subroutine several(a, b, n, is_reversed, count)
    real :: a(:), b(n), t
    logical :: is_reversed
    integer :: count
    !$omp target map(to: is_reversed) map(tofrom: count)
    !$omp parallel private(t)
    !$omp do
    do i = 1, n
      t = i
      a(i) = a(i)*t
    end do
    !$omp end do nowait
    !$omp barrier
    if (is_reversed) then
      !$omp do simd reduction(+: count)
      do i = 1, n
        b(i) = a(n + 1 - i)
        count = count + 1
      end do
    end if
    !$omp end parallel
    !$omp end target
  end subroutine
  subroutine arrays(a, b, n)
    real :: a(n), b(n)
    !$omp target
    b(2:) = b(2:) + a(:n - 1)
    !$omp end target
  end subroutine
end module

program main
  use kernels
  integer, parameter :: n = 3000
  real :: a(n), b(n), total
  integer :: count
  logical :: is_reversed
  total = 0
  count = 0
  call combined(a, n, total)
  is_reversed = .true.
  !$omp target data map(to: is_reversed)
  is_reversed = .false.
  call several(a, b, n, is_reversed, count)
  !$omp end target data
  call arrays(a, b, n)
  if (total == n .and. count == n .and. all(b == n)) print '(a)', 'PASS'
end program
