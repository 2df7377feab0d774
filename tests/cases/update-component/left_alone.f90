! test: source
subroutine move(q, i, n)
  use missing, only: unknown
  type :: field
    real, pointer :: values(:)
  end type
  type :: state
    type(field), allocatable :: fields(:)
    type(field) :: inline(2)
  end type
  type(state), allocatable :: q(:)
  !$omp target update to(q(i)%fields, q(i)%inline(1)%values, unknown%fields(i)%values)
  !$omp target enter data map(to: q(1)%fields(i)%values)
  !$omp target update to(iterator(k=1:n): q(1)%fields(k)%values)
end subroutine
