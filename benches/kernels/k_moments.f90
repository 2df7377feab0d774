! An array reduction across teams: the first moments of a sample.
module k_moments
  use harness
  implicit none
  private
  public :: run_moments
  integer, parameter :: m = 6
  real(8), allocatable :: a(:)
  real(8) :: moments(m)
  integer :: n

contains

  subroutine kernel()
    real(8) :: sums(m), power
    integer :: e
    integer :: i

    sums = 0
!$omp target teams distribute parallel do private(power, e) reduction(+:sums)
    do i = 1, n
      power = 1
      do e = 1, m
        power = power*a(i)
        sums(e) = sums(e) + power
      end do
    end do
    moments = sums
  end subroutine kernel

  subroutine run_moments()
    n = sized(5003, 2**22, 2**24)
    allocate (a(n))
    call fill(a, size(a))
!$omp target enter data map(to:a)
    call time(kernel)
    call show('moments', moments, m)
!$omp target exit data map(delete:a)
  end subroutine run_moments
end module k_moments
