! Limited slopes, in a procedure whose arrays are assumed-shape dummies.
module k_shapes
  use harness
  implicit none
  private
  public :: run_shapes
  integer, parameter :: neq = 8
  real(8), allocatable :: cells(:, :, :), faces(:, :, :)

contains

  subroutine reconstruct(a, b)
    real(8), intent(in) :: a(0:, :, :)
    real(8), intent(inout) :: b(:, :, :)
    real(8) :: left(neq), right(neq), steepest
    integer :: e
    integer :: k, j, nx, ny

    nx = size(b, 1)
    ny = size(b, 2)
!$omp target teams distribute parallel do collapse(2) private(left, right, steepest, e)
    do k = 1, ny
      do j = 1, nx
        steepest = 0
        do e = 1, neq
          left(e) = a(j, k, e) - a(j - 1, k, e)
          right(e) = a(j + 1, k, e) - a(j, k, e)
          steepest = max(steepest, abs(right(e) - left(e)))
        end do
        do e = 1, neq
          b(j, k, e) = a(j, k, e) + 0.25d0*(left(e) + right(e))/(1 + steepest)
        end do
      end do
    end do
  end subroutine reconstruct

  subroutine kernel()
    call reconstruct(cells, faces)
  end subroutine kernel

  subroutine run_shapes()
    integer :: n

    n = sized(53, 1024, 2048)
    allocate (cells(0:n + 1, n, neq), faces(n, n, neq))
    call fill(cells, size(cells))
    faces = 0
!$omp target enter data map(to:cells, faces)
    call time(kernel)
!$omp target update from(faces)
    call show('shapes', faces, size(faces))
!$omp target exit data map(delete:cells, faces)
  end subroutine run_shapes
end module k_shapes
