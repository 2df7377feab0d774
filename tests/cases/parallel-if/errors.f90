! test: source
subroutine errors()
  logical, external :: toss
  integer :: i
  !$omp target
  !$omp teams distribute parallel do if(toss())
  do i = 1, 8
  end do
  !$omp end target
end subroutine
