! test: source build run needed gfortran
module settings
  type pair
    integer :: left, right
  end type
  integer :: offset = 100
  !$omp declare target (offset)
end module

program copies
  use settings
  implicit none
  integer, parameter :: n = 600
  integer :: i, r(n, 4), scale, table(3), counter
  integer, allocatable :: grown(:)
  type(pair) :: both
  scale = 2
  table = 0
  offset = 1
  both = pair(1, 2)
  allocate (grown(0:1), source=1)

  ! The device's copies are stale, and must stay as they are.
  !$omp target data map(to: table)
  table = [1, 2, 3]
  !$omp target parallel do firstprivate(scale, table, offset, both, grown) map(from: r(:, 1)) nowait
  do i = 1, n
    r(i, 1) = (scale + table(3) + offset + both%right + grown(0))*i/9
  end do
  !$omp taskwait
  !$omp end target data

  !$omp target teams distribute parallel do firstprivate(table, scale)
  do i = 1, n
    table(1) = i
    scale = table(2)
    r(i, 2) = table(1)*scale/2
  end do

  ! Each thread counts on from the original's value.
  counter = 0
  !$omp target map(tofrom: r)
  !$omp parallel firstprivate(table, counter) num_threads(1)
  do i = 1, n
    counter = counter + table(1)
    table(2) = counter
    r(i, 3) = table(2)
  end do
  !$omp end parallel
  !$omp end target

  !$omp target defaultmap(firstprivate) map(tofrom: r)
  table(1) = 0
  do i = 1, n
    r(i, 4) = i + table(1)
  end do
  !$omp end target
  if (any(r /= spread([(i, i = 1, n)], 2, 4))) error stop 1
  if (any(table /= [1, 2, 3]) .or. scale /= 2 .or. counter /= 0) error stop 2
  print '(a)', 'PASS'
end program
