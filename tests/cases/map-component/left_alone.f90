! test: source
subroutine move(q, n)
  use missing, only: unknown
  type :: field
    real, allocatable :: values(:)
    real :: fixed(4)
  end type
  type(field) :: q(2), own
  integer :: n
  !$omp target enter data map(to: q(1)%fixed, unknown%values)
  !$omp target exit data map(release: q(1)%values)
  !$omp target exit data map(delete: q(1)%values, q)
  !$omp target map(own%values)
  own%values(1) = 0
  !$omp end target
end subroutine

subroutine twice(q)
  type :: field
    real, allocatable :: values(:)
  end type
  type(field) :: q(2)
  integer, external :: next
  !$omp target enter data map(to: q(next())%values)
  !$omp target enter data map(to: q(1)%values) device(next())
end subroutine
