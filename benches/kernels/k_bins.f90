! A weighted histogram in which the data chooses the bin.
module k_bins
  use harness
  implicit none
  private
  public :: run_bins
  integer, parameter :: m = 200
  real(8), allocatable :: a(:)
  real(8) :: histogram(m)
  integer :: n

contains

  subroutine kernel()
    real(8) :: bins(m)
    integer :: i, bin

    bins = 0
!$omp target teams distribute parallel do private(bin) reduction(+:bins)
    do i = 1, n
      bin = 1 + int((a(i) - 1)*4.999d0*m)
      bins(bin) = bins(bin) + a(i)
    end do
    histogram = bins
  end subroutine kernel

  subroutine run_bins()
    n = sized(5003, 2**22, 2**24)
    allocate (a(n))
    call fill(a, size(a))
!$omp target enter data map(to:a)
    call time(kernel)
    call show('bins', histogram, m)
!$omp target exit data map(delete:a)
  end subroutine run_bins
end module k_bins
