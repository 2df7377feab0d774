! test: source run needed
! use_device_ptr of a C pointer to mapped data must give the device address.
program p
  use iso_c_binding
  use omp_lib
  implicit none
  integer, target :: a(8)
  type(c_ptr) :: cp, want, got
  a = 1
  !$omp target enter data map(to: a)
  !$omp target data use_device_addr(a)
  want = c_loc(a)
  !$omp end target data
  cp = c_loc(a)
  !$omp target data use_device_ptr(cp)
  call keep(cp)
  !$omp end target data
  print "(a)", merge("PASS", "FAIL", c_associated(got, want))
contains
  subroutine keep(x)
    type(c_ptr), value :: x
    got = x
  end subroutine
end
