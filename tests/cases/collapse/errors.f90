! test: source
subroutine errors()
  integer :: i, j, k
  !$omp target parallel do collapse(2) linear(k)
  do j = 1, 9
    do i = 1, j
      k = k + 1
    end do
  end do
end subroutine
