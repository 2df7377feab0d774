! A team for each column and a thread for each cell, which evaluates a Chebyshev series.
module k_nested
  use harness
  implicit none
  private
  public :: run_nested
  integer, parameter :: m = 12
  real(8), allocatable :: a(:, :), b(:, :)
  integer :: rows, columns

contains

  subroutine kernel()
    real(8) :: t(0:m), x, series
    integer :: e
    integer :: k, j

!$omp target teams distribute
    do k = 1, columns
!$omp parallel do private(t, x, series, e)
      do j = 1, rows
        x = a(j, k) - a(1, k)
        t(0) = 1
        t(1) = x
        do e = 2, m
          t(e) = 2*x*t(e - 1) - t(e - 2)
        end do
        series = 0
        do e = m, 0, -1
          series = series + t(e)/(1 + e)
        end do
        b(j, k) = series
      end do
    end do
  end subroutine kernel

  subroutine run_nested()
    rows = sized(301, 4096, 4096)
    columns = sized(17, 1024, 4096)
    allocate (a(rows, columns), b(rows, columns))
    call fill(a, size(a))
    b = 0
!$omp target enter data map(to:a, b)
    call time(kernel)
!$omp target update from(b)
    call show('nested', b, size(b))
!$omp target exit data map(delete:a, b)
  end subroutine run_nested
end module k_nested
