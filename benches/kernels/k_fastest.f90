! A time-step limit: many private arrays, and a scalar reduction.
module k_fastest
  use harness
  implicit none
  private
  public :: run_fastest
  integer, parameter :: neq = 16
  real(8), allocatable :: q(:, :)
  real(8) :: result(1)
  integer :: n

contains

  subroutine kernel()
    real(8) :: left(neq), right(neq), mean(neq), slope(neq), rho, speed, fastest
    integer :: i, e

    fastest = 0
!$omp target teams distribute parallel do private(left, right, mean, slope, rho, speed, e) reduction(max:fastest)
    do i = 1, n
      rho = 0
      do e = 1, neq
        slope(e) = (q(i + 1, e) - q(i - 1, e))/(2 + abs(q(i + 1, e) - q(i - 1, e)))
        left(e) = q(i, e) - slope(e)
        right(e) = q(i, e) + slope(e)
        mean(e) = sqrt(left(e)*right(e))
        rho = rho + mean(e)
      end do
      speed = 0
      do e = 1, neq
        speed = speed + (left(e)*mean(neq + 1 - e) - right(e)*slope(neq + 1 - e))/(rho + mean(e))
      end do
      fastest = max(fastest, speed)
    end do
    result = fastest
  end subroutine kernel

  subroutine run_fastest()
    n = sized(5003, 500000, 4000000)
    allocate (q(0:n + 1, neq))
    call fill(q, size(q))
!$omp target enter data map(to:q)
    call time(kernel)
    call show('fastest', result, 1)
!$omp target exit data map(delete:q)
  end subroutine run_fastest
end module k_fastest
