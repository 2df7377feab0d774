! test: source
! The first two kernels need nothing. The third would need TARGET in an external procedure.
subroutine s(a, b, n)
  integer :: n, i
  real :: a(n)
  real, optional :: b(n)
  if (n > 0 .and. present(b)) then
    !$omp target
    if (n > 1) a(1) = b(1)
    !$omp end target
  end if
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = b(i)
  end do
  !$omp target
  if (present(b)) a(1) = b(1)
  !$omp end target
end subroutine
