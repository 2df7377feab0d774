! test: source
subroutine combined(x, n)
  integer :: x(n), i
  !$omp target
  !$omp parallel masked taskloop default(shared)
  do i = 1, n
    x(i) = i
  end do
  !$omp end target
end subroutine
