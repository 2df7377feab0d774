! test: source run needed
! The unroll construct with its full clause, on a short inner loop of a kernel.
program p
  implicit none
  real(8) :: r(20)
  integer :: i, k
  r = 0
  !$omp target teams distribute parallel do private(k)
  do i = 1, 20
    !$omp unroll full
    do k = 1, 4
      r(i) = r(i) + k
    end do
  end do
  print "(a)", merge("PASS", "FAIL", all(r == 10))
end
