! test: build run gfortran spmd static-stack
module kernels
  implicit none
contains
  subroutine combined(a, n, total, most)
    integer :: n, i, j
    real(8) :: a(n, 2), t(2), total, most
    !$omp target teams distribute parallel do collapse(2) private(t) reduction(+: total) reduction(max: most)
    do j = 1, 2
      do i = 1, n
        t = [a(i, j), 2*a(i, j)]
        if (t(1) < 0) cycle
        total = total + t(1) + t(2)
        most = max(most, t(2))
      end do
    end do
  end subroutine

  subroutine separate(a, n, total)
    integer :: n, i, k
    real(8) :: a(n), t(2), total
    !$omp target map(tofrom: total)
    !$omp teams reduction(+: total)
    !$omp distribute parallel do private(t) reduction(+: total)
    do i = 1, n
      do k = 1, 2
        t(k) = k*a(i)
      end do
      total = total + t(1) + t(2)
    end do
    !$omp end teams
    !$omp end target
  end subroutine

  subroutine in_one_team(a, n, total)
    integer :: n, i
    real(8) :: a(n), t(2), total
    !$omp target parallel do private(t) reduction(+: total)
    do i = 1, n
      t(1) = a(i)
      t(2) = 2*a(i)
      total = total + t(1) + t(2)
    end do
  end subroutine

  subroutine checked_sharing(a, n, total)
    integer :: n, i
    real(8) :: a(n), t(2), total
    !$omp target teams map(tofrom: total) reduction(+: total) default(none) shared(a, n) private(t)
    !$omp distribute parallel do private(t) reduction(+: total)
    do i = 1, n
      t(1) = a(i)
      t(2) = 2*a(i)
      total = total + t(1) + t(2)
    end do
    !$omp end target teams
  end subroutine
end module

program reductions
  use kernels
  implicit none
  integer, parameter :: n = 700
  real(8) :: a(n, 2), totals(5), most
  integer :: i
  a = reshape([(i, i = 1, 2*n)], [n, 2])
  totals = 5
  most = 0
  call combined(a, n, totals(1), most)
  call separate(a, 2*n, totals(2))
  call in_one_team(a, 2*n, totals(3))
  call checked_sharing(a, 2*n, totals(4))
  call combined(a, 0, totals(5), most)
  if (all(totals(:4) == 5 + 3*sum(a)) .and. totals(5) == 5 .and. most == 4*n) print '(a)', 'PASS'
end program
