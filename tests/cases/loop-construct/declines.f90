! test: source
subroutine declines()
  integer :: i, j
  !$omp target teams loop
  do i = 1, 9
    !$omp loop
    do j = 1, 9
      call work(i, j)
    end do
  end do
end subroutine
