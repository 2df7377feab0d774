! test: source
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
  integer :: i, j, a(8, 20)
  !$omp target teams distribute parallel do
  do i = 1, 20
    !$omp parallel
    !$omp do
    do j = 1, 8
      a(j, i) = j
    end do
    !$omp end parallel
    call bump(a(:, i))
  end do
end program
