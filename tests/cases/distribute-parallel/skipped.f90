! test: source build run needed gfortran spmd
! Two inner loops with pointers private to a team; a `simd` beside one; a `loop` and a call; a `teams loop`.
module rows
  implicit none
contains
  subroutine bump(row)
    integer :: row(8), j
    !$omp declare target
    !$omp parallel do
    do j = 1, 8
      row(j) = row(j) + 1
    end do
  end subroutine
end module
program main
  use rows
  implicit none
  integer, target :: a(8, 20)
  integer, pointer :: row(:)
  integer :: i, j, k, c, width, total
  total = 0
  !$omp target teams distribute default(none) shared(a) private(row, width, c) reduction(+: total)
  do i = 1, 20
    row => a(:, i)
    width = size(row)
    total = total + width
    !$omp parallel do default(none) shared(row, width, i) private(c)
    do j = 1, width
      c = i + j
      row(j) = c
    end do
    do k = 1, 2
      !$omp parallel do default(none) shared(row, width, k)
      do j = 1, width
        row(j) = row(j) + k
      end do
    end do
  end do
  if (sum(a) /= 2880 .or. total /= 160) error stop 1
  !$omp target teams distribute
  do i = 1, 20
    !$omp parallel do
    do j = 1, 8
      a(j, i) = 1
    end do
    !$omp simd
    do j = 1, 8
      a(j, i) = a(j, i) + 1
    end do
  end do
  !$omp target teams distribute
  do i = 1, 20
    !$omp loop bind(thread)
    do k = 1, 1
      a(k, i) = 2
    end do
    call bump(a(:, i))
  end do
  !$omp target teams loop
  do i = 1, 20
    !$omp parallel do
    do j = 1, 8
      a(j, i) = a(j, i) + 1
    end do
  end do
  if (all(a == 4)) print '(a)', 'PASS'
end program
