! Checks arithmetic on pairs of 16-bit integers, for which LLVM uses packed instructions.
program packed
  implicit none
  integer, parameter :: n = 300, m = 8
  integer(2) :: a(2, n), b(2, n), device(2, m, n), host(2, m, n)
  integer :: i
  a = reshape([(int(mod(37*i, 251) - 125, 2), i=1, 2*n)], shape(a))
  b = reshape([(int(mod(91*i, 127) - 63, 2), i=1, 2*n)], shape(b))
  !$omp target teams distribute parallel do
  do i = 1, n
    call evaluate(a(1, i), b(1, i), device(1, 1, i))
  end do
  do i = 1, n
    call evaluate(a(1, i), b(1, i), host(1, 1, i))
  end do
  print '(a)', merge('PASS', 'FAIL', all(device == host))
contains
  pure subroutine evaluate(a, b, r)
    !$omp declare target
    integer(2), intent(in) :: a(2), b(2)
    integer(2), intent(out) :: r(2, m)
    integer :: k
    do k = 1, 2
      r(k, 1) = a(k) + b(k)
      r(k, 2) = a(k) - b(3 - k)
      r(k, 3) = a(k)*b(k)
      r(k, 4) = max(a(k), b(k))
      r(k, 5) = min(a(k), b(k))
      r(k, 6) = shiftl(a(k), 3)
      r(k, 7) = shifta(a(k), 2)
      r(k, 8) = a(k) - 9_2
    end do
  end subroutine
end program
