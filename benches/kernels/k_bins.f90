! A weighted histogram whose size is known only at run time.
module k_bins
  use harness
  implicit none
  private
  public :: run_bins
  real(8), allocatable :: a(:), bins(:)
  integer :: n, m

contains

  subroutine kernel()
    integer :: i, bin

    bins = 0
!$omp target teams distribute parallel do private(bin) reduction(+:bins)
    do i = 1, n
      bin = 1 + int((a(i) - 1)*4.999d0*m)
      bins(bin) = bins(bin) + a(i)
    end do
  end subroutine kernel

  subroutine run_bins()
    n = sized(5003, 2**22, 2**24)
    m = 200
    allocate (a(n), bins(m))
    call fill(a, size(a))
!$omp target enter data map(to:a)
    call time(kernel)
    call show('bins', bins, m)
!$omp target exit data map(delete:a)
  end subroutine run_bins
end module k_bins
