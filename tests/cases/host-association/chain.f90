! test: build run needed gfortran
! Internal procedures read and write their host's variables, call one another, and are called on the host too.
module m
contains
  subroutine run(n, f, r)
    integer :: n, i
    real(8) :: f, r(0:n)
    real(8), allocatable :: w(:)
    allocate (w(-1:1), source=3d0)
    !$omp target teams distribute parallel do map(to: f)
    do i = 1, n
      call store(i)
    end do
    call store(0)
  contains
    pure real(8) function scaled(k)
      integer, intent(in) :: k
      scaled = f*k + n + w(-1)
    end function
    subroutine store(k)
      integer :: k
      r(k) = scaled(k)
    end subroutine
  end subroutine
end module
program p
  use m
  real(8) :: r(0:10)
  call run(10, 2d0, r)
  if (sum(r) == 253) print '(a)', 'PASS'
end program
