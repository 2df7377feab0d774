! test: build
module kinds
  use, intrinsic :: iso_c_binding, only: c_ptr
  type field
    real, pointer :: values(:)
  end type
  type pair
    real :: x, y
  end type
  type(pair) :: constants
  !$omp declare target(constants)
contains
  subroutine safe(fields, address, given, forced, own)
    type(field) :: fields(3)
    type(c_ptr) :: address
    type(pair) :: given, forced, own, local
    !$omp target map(alloc: given) map(always, to: forced) map(address) private(own)
    own%x = given%x + forced%x + local%x + constants%x
    fields(1)%values(1) = own%x
    !$omp end target
  end subroutine

  subroutine incurable(given, loc)
    type(pair) :: given(9), loc
    integer, external :: next
    !$omp target data map(given(next():))
    !$omp end target data
    !$omp target data map(loc)
    !$omp end target data
  end subroutine
end module
