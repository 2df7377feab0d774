! test: source
subroutine whole_array(h, n)
  integer :: n, h(n), i
  !$omp target teams distribute parallel do reduction(+: h)
  do i = 1, n
    h(i) = 2*h(i) - h(i) + 1
  end do
end subroutine

subroutine own_operator(h, n)
  integer :: n, h(4), i
  !$omp declare reduction(add: integer: omp_out = omp_out + omp_in)
  !$omp target teams distribute parallel do reduction(add: h)
  do i = 1, n
    h(1) = h(1) + 1
  end do
end subroutine
