! test: source build run needed
program exact
  use, intrinsic :: ieee_arithmetic
  implicit none
  integer, parameter :: n = 14
  real(8) :: x(n), floored(n, n), truncated(n, n)
  real :: single(n)
  integer :: i, j
  x = [0.1d0, -0.1d0, 7d0, -7d0, 21d0, 1d300, -3d17, 1d-300, -1d-20, huge(x), tiny(x)/8, 2d0**53 + 2, &
       ieee_value(1d0, ieee_positive_inf), ieee_value(1d0, ieee_quiet_nan)]
  !$omp target teams distribute parallel do map(from: floored, truncated, single)
  do j = 1, n
    do i = 1, n
      floored(i, j) = modulo(x(i), x(j))
    end do
    truncated(:, j) = mod(x, p=x(j))
    if (mod(j, 1) == 0) single(j) = mod(modulo(1e20*j, 3.3), 0.7) + mod(1.5, 1.0)
  end do
  do j = 1, n
    if (.not. all(same(floored(:, j), modulo(x, x(j))) .and. same(truncated(:, j), mod(x, x(j))))) error stop 1
    if (single(j) /= mod(modulo(1e20*j, 3.3), 0.7) + 0.5) error stop 2
  end do
  print '(a)', 'PASS'
contains
  elemental logical function same(a, b)
    real(8), intent(in) :: a, b
    same = transfer(a, 0_8) == transfer(b, 0_8) .or. (a /= a .and. b /= b)
  end function
end program
