! test: build
!mod$ v1 sum:0
module constants
real(8),parameter::w(1_8:3_8)=[REAL(8)::1._8,2._8,4._8]
end
! file: constants.mod
subroutine run(a, j)
  use constants
  !$omp target map(a)
  a = w(j)
  !$omp end target
end subroutine
