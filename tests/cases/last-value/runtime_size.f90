! test: source build run gfortran
subroutine runtime_size
  implicit none
  integer, parameter :: n = 300
  integer, allocatable :: first(:), last(:, :)
  integer :: i, r(n)
  allocate (first(0:2), source=3)
  allocate (last(2, -1:0), source=0)
  !$omp target teams distribute parallel do firstprivate(first) lastprivate(last)
  do i = 1, n
    first(0) = i
    r(i) = first(0) + first(2) - 3
    last(:, -1) = i
    last(:, 0) = size(first)
  end do
  if (any(r /= [(i, i = 1, n)]) .or. any(first /= 3)) error stop 1
  if (any(last(:, -1) /= n) .or. any(last(:, 0) /= 3)) error stop 2
  print '(a)', 'PASS'
end subroutine

call runtime_size
end
