! test: source
subroutine asks(x, n)
  use omp_lib
  integer :: x(n), i
  !$omp target parallel
  !$omp parallel do
  do i = 1, n
    x(i) = omp_get_thread_num()
  end do
  !$omp end target parallel
end subroutine
