! A five-point average whose collapsed loops are in the order of C.
module k_rows
  use harness
  implicit none
  private
  public :: run_rows
  real(8), allocatable :: a(:, :), b(:, :)
  integer :: nx, ny

contains

  subroutine kernel()
    integer :: k, j

!$omp target teams distribute parallel do collapse(2)
    do j = 1, nx
      do k = 1, ny
        b(j, k) = 0.25d0*(a(j - 1, k) + a(j + 1, k) + a(j, k - 1) + a(j, k + 1))
      end do
    end do
  end subroutine kernel

  subroutine run_rows()
    nx = sized(53, 1500, 4000)
    ny = sized(37, 700, 4000)
    allocate (a(0:nx + 1, 0:ny + 1), b(0:nx + 1, 0:ny + 1))
    call fill(a, size(a))
    b = 0
!$omp target enter data map(to:a, b)
    call time(kernel)
!$omp target exit data map(from:a, b)
    call show('rows', b, size(b))
  end subroutine run_rows
end module k_rows
