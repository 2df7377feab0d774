! test: build
module  switches
integer(4)::order
integer(4),parameter::most=5_4
end
! file: switches.mod
subroutine use_them(a)
  use switches
  integer :: a(2)
  !$omp target
  a(1) = order
  a(2) = most
  !$omp end target
end subroutine
