! test: source
! Storage that has two names.
subroutine run(n)
  real, target :: a(4), b(4)
  real, pointer :: p(:), q(:), spare(:)
  real :: c(4), d(4), e(4), f(4)
  equivalence (c, d)
  !$omp target
  do k = 1, n
    call swapped(p, q)
    spare => p
    p => q
    q => spare
  end do
  call pointed(e, a)
  call pointed(p, f)
  call overlaid(e, c)
  call overlaid(d, f)
  !$omp end target
contains
  subroutine swapped(x, y)
    real :: x(4), y(4)
    y(n) = x(2)
  end subroutine
  subroutine pointed(x, y)
    real :: x(4), y(4)
    y(n) = x(2)
  end subroutine
  subroutine overlaid(x, y)
    real :: x(4), y(4)
    y(n) = x(2)
  end subroutine
end subroutine
