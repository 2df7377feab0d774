! Conservative to primitive variables, over an array of derived types with one field each.
module k_fields
  use harness
  implicit none
  private
  public :: run_fields
  integer, parameter :: neq = 8, fluids = neq - 4

  type :: field
    real(8), pointer :: sf(:, :, :)
  end type field

  type(field), allocatable :: q(:), w(:)
  integer :: n

contains

  subroutine kernel()
    real(8) :: c(neq), u(3), rho, kinetic
    integer :: e
    integer :: l, k, j

!$omp target teams distribute parallel do collapse(3) private(c, u, rho, kinetic, e)
    do l = 1, n
      do k = 1, n
        do j = 1, n
          do e = 1, neq
            c(e) = q(e)%sf(j, k, l)
          end do
          rho = 0
          do e = 1, fluids
            rho = rho + c(e)
          end do
          kinetic = 0
          do e = 1, 3
            u(e) = c(fluids + e)/rho
            kinetic = kinetic + 0.5d0*rho*u(e)**2
          end do
          do e = 1, fluids
            w(e)%sf(j, k, l) = c(e)/rho
          end do
          do e = 1, 3
            w(fluids + e)%sf(j, k, l) = u(e)
          end do
          w(neq)%sf(j, k, l) = 0.4d0*(c(neq) - kinetic)
        end do
      end do
    end do
  end subroutine kernel

  subroutine run_fields()
    real(8), allocatable :: total(:, :, :)
    integer :: e

    n = sized(13, 100, 160)
    allocate (q(neq), w(neq), total(n, n, n))
    do e = 1, neq
      allocate (q(e)%sf(n, n, n), w(e)%sf(n, n, n))
      call fill(q(e)%sf, n**3)
      q(e)%sf = q(e)%sf + e
      w(e)%sf = 0
    end do
!$omp target enter data map(to:q, w)
    do e = 1, neq
!$omp target enter data map(to:q(e)%sf, w(e)%sf)
    end do
    call time(kernel)
    total = 0
    do e = 1, neq
!$omp target exit data map(always, from:q(e)%sf, w(e)%sf)
      total = total + e*w(e)%sf
    end do
!$omp target exit data map(delete:q, w)
    call show('fields', total, size(total))
  end subroutine run_fields
end module k_fields
