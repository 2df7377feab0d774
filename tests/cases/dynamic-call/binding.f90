! test: build run needed
! A kernel in a type-bound procedure calls another binding of the polymorphic passed object.
module m
  real(8) :: side = 0  ! tells the device's code from the host's
  !$omp declare target(side)
  type eos
    real(8) :: gam
  contains
    procedure :: pressure, fill
  end type
contains
  real(8) function pressure(this, e)
    !$omp declare target
    class(eos), intent(in) :: this
    real(8), intent(in) :: e
    pressure = (this%gam - 1)*e + side
  end function
  subroutine fill(this, r)
    class(eos) :: this
    real(8) :: r(10)
    integer :: i
    !$omp target teams distribute parallel do map(to: this) map(from: r)
    do i = 1, 10
      r(i) = this%pressure(real(i, 8))
    end do
  end subroutine
end module
program p
  use m
  use omp_lib
  type(eos) :: g
  real(8) :: r(10)
  g%gam = 3
  if (omp_get_num_devices() > 0) side = 1000
  call g%fill(r)
  print "(a)", merge("PASS", "FAIL", sum(r) == 110)
end
