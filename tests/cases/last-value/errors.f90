! test: source
subroutine errors()
  integer :: i, t
  real, allocatable :: heap(:)
  !$omp target teams distribute lastprivate(conditional: t)
  do i = 1, 9
    if (i == 3) t = i
  end do
  !$omp target teams distribute lastprivate(heap)
  do i = 1, 9
    if (allocated(heap)) heap(1) = i
  end do
  !$omp target teams distribute firstprivate(t) lastprivate(t)
  do i = 1, 9
    t = i
  end do
end subroutine
