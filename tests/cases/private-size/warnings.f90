! test: source
subroutine warnings()
  integer :: i
  real, allocatable :: unstated(:, :), asked(:), passed(:, :), shared(:), flat(:, :), vague(:), regrown(:)
  ! offlift: bound asked(4), passed(4, 4), shared(4), flat(4), vague(i), regrown(4)
  !$omp target teams distribute parallel do private(unstated)
  do i = 1, 9
    unstated(1, 1) = 0
  end do
  !$omp target teams distribute parallel do private(asked)
  do i = 1, 9
    asked(1) = ubound(asked, 1)
  end do
  !$omp target teams distribute parallel do private(passed)
  do i = 1, 9
    call fill(passed(1, 1))
  end do
  !$omp target teams distribute parallel do private(flat)
  do i = 1, 9
    flat(1, 1) = 0
  end do
  !$omp target teams distribute parallel do private(vague)
  do i = 1, 9
    vague(1) = 0
  end do
  !$omp target teams distribute parallel do private(regrown)
  do i = 1, 9
    deallocate (regrown)
  end do
  !$omp target
  shared(1) = 0
  !$omp parallel private(shared)
  shared(1) = 0
  !$omp end parallel
  !$omp end target
end subroutine
