! test: source build run needed
module faces
  type grid
    real, allocatable :: u(:, :)
  end type
contains
  subroutine exchange(g, v)
    type(grid), intent(in) :: g
    real, intent(in) :: v(:, :)
    !$omp target update from(g%u(2, 1:2))
    !$omp target update to(v(1, :)) device(0)
  end subroutine
end module

program main
  use faces
  type(grid) :: g
  real :: v(3, 3)
  allocate (g%u(3, 3), source=0.)
  v = 0
  !$omp target enter data map(to: g%u, v)
  !$omp target map(alloc: g%u)
  g%u(:, :) = 1
  !$omp end target
  v = 2
  call exchange(g, v)
  !$omp target exit data map(from: v)
  if (all(g%u(2, :) == [1, 1, 0]) .and. sum(g%u) == 2 .and. all(v(1, :) == 2) .and. sum(v) == 6) print '(a)', 'PASS'
end program
