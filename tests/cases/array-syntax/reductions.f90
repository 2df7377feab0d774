! test: build source run needed
! The host runs the same statements as written.
program reductions
  use, intrinsic :: ieee_arithmetic
  implicit none
  integer, parameter :: wp = kind(1d0)
  real(wp) :: x(5), huge_ones(3), got(16), wanted(16), nan
  real :: single(2)
  complex(wp) :: z(2)
  logical :: flags(2, 2)
  integer :: none, m(2, 3), where_is(2)
  nan = ieee_value(nan, ieee_quiet_nan)
  x = [nan, 2.0_wp, -7.0_wp, 2.0_wp, nan]
  huge_ones = [3e200_wp, 4e200_wp, 1e-200_wp]
  single = [3e30, 4e30]
  z = [(1, 2), (3, -1)]
  flags = reshape([.true., .false., .true., .true.], [2, 2])
  m = reshape([4, 9, 1, 9, 3, 2], [2, 3])
  none = 0
  !$omp target map(from: got) map(tofrom: where_is)
  got(1) = maxval(x)
  got(2) = minval(x(1:5:4))
  got(3) = maxval(x(1:none))
  got(4) = maxval(m, m > 10)
  got(5) = maxloc(x, 1) + 10*maxloc(x, 1, back=.true.)
  got(6) = minloc(x(1:5:4), dim=1)
  got(7) = norm2(huge_ones)
  got(8) = norm2(single)
  got(9) = aimag(dot_product(z, z(2:1:-1)))
  got(10) = count(matmul(flags, flags(:, 1)) .neqv. all(flags, 2))
  got(11) = findloc(m(2, :), 9, 1, back=.true.)
  got(12) = sum([1e16_wp, x(2)/2, -1e16_wp])
  got(13:14) = product(m, dim=2, mask=m < 9)
  where_is = maxloc(m)
  got(15:16) = where_is*ubound(m)
  !$omp end target
  wanted = [real(wp) :: maxval(x), minval(x(1:5:4)), maxval(x(1:none)), maxval(m, m > 10), 42, minloc(x(1:5:4)), &
            norm2(huge_ones), norm2(single), aimag(dot_product(z, z(2:1:-1))), 0, 2, 0, 12, 2, 4, 3]
  if (all(got == wanted .or. (got /= got .and. wanted /= wanted))) print '(a)', 'PASS'
end program
