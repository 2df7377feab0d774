! test: source
subroutine errors()
  type state
    integer :: base = 5
    real, allocatable :: values(:)
  end type
  type(state) :: s
  integer :: r
  !$omp target parallel private(s)
  r = s%base
  !$omp end target parallel
end subroutine
