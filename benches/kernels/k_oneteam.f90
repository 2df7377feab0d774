! Two sweeps as a CPU code has them: one parallel region, with only the outer loops shared.
module k_oneteam
  use harness
  implicit none
  private
  public :: run_oneteam
  real(8), allocatable :: a(:, :), b(:, :)
  integer :: nx, ny

contains

  subroutine kernel()
    integer :: k, j

!$omp target
!$omp parallel
!$omp do
    do k = 1, ny
      do j = 1, nx + 1
        b(j, k) = a(j, k) - a(j - 1, k)
      end do
    end do
!$omp do
    do k = 1, ny
      do j = 1, nx
        b(j, k) = b(j, k)*a(j, k + 1)
      end do
    end do
!$omp end parallel
!$omp end target
  end subroutine kernel

  subroutine run_oneteam()
    nx = sized(53, 1500, 4000)
    ny = sized(37, 700, 4000)
    allocate (a(0:nx + 1, 0:ny + 1), b(0:nx + 1, 0:ny + 1))
    call fill(a, size(a))
    b = 0
!$omp target enter data map(to:a, b)
    call time(kernel)
!$omp target exit data map(from:a, b)
    call show('oneteam', b, size(b))
  end subroutine run_oneteam
end module k_oneteam
