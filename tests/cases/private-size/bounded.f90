! test: source build run gfortran
program bounded
  implicit none
  integer, parameter :: n = 600
  integer :: i, r(n)
  call kernel(3)
  if (any(r /= [(3*i + 6, i = 1, n)])) error stop 1
  print '(a)', 'PASS'
contains
  subroutine kernel(m)
    integer :: m, i, j, automatic(0:m - 1)
    integer, allocatable :: grown(:, :)
    ! offlift: bound automatic(0:7), grown(4, 2)
    allocate (grown(m, 2))
    !$omp target teams distribute parallel do private(automatic, grown)
    do i = 1, n
      automatic = i
      grown(:, 1) = automatic(0:)
      r(i) = size(grown)
      do j = 1, m
        r(i) = r(i) + grown(j, 1)
      end do
    end do
  end subroutine
end program
