! test: source
subroutine regions(r, n, depth)
  integer :: n, depth, i, j, t, r(n)
  !$omp target teams distribute parallel do private(t) novel(1)
  do i = 1, n
    t = i
  end do
  !$omp target teams distribute parallel do private(t) map(r
  do i = 1, n
    t = i
  end do
  !$omp target teams distribute parallel do private(t) collapse(depth)
  do i = 1, n
    t = i
  end do
  !$omp target teams distribute parallel do private(t) collapse(2)
  do i = 1, n
    t = i
    do j = 1, n
    end do
  end do
  !$omp target teams distribute parallel do private(t)
  do while (t < n)
  end do
  !$omp target teams distribute parallel do private(t)
  t = 1
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    t = i +
  end do
  do 10 j = 1, n
  !$omp target teams distribute parallel do private(t)
  do 10 i = 1, n
    t = i
10 continue
end subroutine

subroutine half_typed(n)
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    if (i > 1) then
    t = i
  end do
end subroutine

subroutine switched(n)
  ! offlift: skip
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    t = i
  end do
  ! offlift: off
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    t = i
  end do
  ! offlift: on
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    t = i
    ! offlift: off
  end do
  ! offlift: on
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    t = i
  end do
  !$omp parallel do private(t)
  do i = 1, n
    t = i
  end do
end subroutine
