! test: source
subroutine kernel(a, b, n)
  real :: a(8, n), b(n)
  !$omp target teams distribute
  do i = 1, n
    call count_up(b(i))
    !$omp parallel do
    do j = 1, 8
      a(j, i) = j
    end do
  end do
end subroutine
