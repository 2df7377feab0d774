! test: build run spmd
! In the build profile, any hot call that is not small is forced, also from a device procedure.
module m
contains
  subroutine small(x)
    integer :: x(2)
    x(1) = mod((x(1)*x(2) + x(1)*x(1))/(x(2)*x(2) + 1) + (x(1) - x(2))*(x(1) + x(2)), 1) + x(1) + 1
    x(2) = mod((x(1)*x(2) - x(1)*x(1))/(x(2)*x(2) + 1) + (x(1) + x(2))*(x(1) - x(2)), 1) + x(2)
  end subroutine
  subroutine medium(x)
    integer :: x(2)
    call small(x); call small(x); call small(x); call small(x); call small(x); call small(x)
  end subroutine
  integer function counted(x)
    integer :: x(2)
    call medium(x)
    counted = x(1)
  end function
end module
program p
  use m
  integer :: a(2, 8), r(8), k
  a = 0
  !$omp target teams distribute parallel do
  do k = 1, 8
    block
      call medium(a(1, k))
    end block
    if (k > 0) call medium(a(1, k))
    r(k) = counted(a(1, k))
  end do
  if (all(r == 18)) print '(a)', 'PASS'
end program
