! test: source build run
! The index of a tiled loop stays in the clause.
program p
  implicit none
  real(8) :: r(20)
  integer :: i, k
  r = 0
  !$omp target teams distribute parallel do private(k)
  do i = 1, 20
    !$omp tile sizes(2)
    do k = 1, 4
      r(i) = r(i) + k
    end do
  end do
  print "(a)", merge("PASS", "FAIL", all(r == 10))
end
