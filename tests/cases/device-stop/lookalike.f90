! test: source
! A function is not the test for the host because of its name.
subroutine s(a, n)
  integer :: n, i
  real :: a(n)
  logical, external :: my_is_initial_device
  !$omp target teams distribute parallel do
  do i = 1, n
    if (my_is_initial_device()) stop 1
  end do
end subroutine
