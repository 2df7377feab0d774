! Checks that call a large procedure only before they end the program.
module cold
  implicit none
contains
  ! A long formula, as a fitted equation of state or a reaction mechanism has.
  subroutine terms(v, t)
    !$omp declare target
    real(8), intent(in) :: v(4)
    real(8), intent(inout) :: t
    t = t*1.00000d0 + v(1)/(t*t + 1) - v(2)*v(3)/(t*t + 2)
    t = t*1.21875d0 + v(2)/(t*t + 2) - v(3)*v(4)/(t*t + 3)
    t = t*1.43750d0 + v(3)/(t*t + 3) - v(4)*v(1)/(t*t + 4)
    t = t*1.65625d0 + v(4)/(t*t + 4) - v(1)*v(2)/(t*t + 5)
    t = t*1.15625d0 + v(1)/(t*t + 5) - v(2)*v(3)/(t*t + 6)
    t = t*1.37500d0 + v(2)/(t*t + 6) - v(3)*v(4)/(t*t + 7)
    t = t*1.59375d0 + v(3)/(t*t + 7) - v(4)*v(1)/(t*t + 8)
    t = t*1.09375d0 + v(4)/(t*t + 8) - v(1)*v(2)/(t*t + 9)
    t = t*1.31250d0 + v(1)/(t*t + 9) - v(2)*v(3)/(t*t + 10)
    t = t*1.53125d0 + v(2)/(t*t + 10) - v(3)*v(4)/(t*t + 11)
    t = t*1.03125d0 + v(3)/(t*t + 11) - v(4)*v(1)/(t*t + 12)
    t = t*1.25000d0 + v(4)/(t*t + 12) - v(1)*v(2)/(t*t + 13)
    t = t/(1 + abs(t))
  end subroutine

  subroutine diagnose(v)
    !$omp declare target
    real(8), intent(inout) :: v(4)
    real(8) :: t
    t = 0
    call terms(v, t)
    call terms(v, t)
    call terms(v, t)
    call terms(v, t)
    call terms(v, t)
    call terms(v, t)
    call terms(v, t)
    call terms(v, t)
    call terms(v, t)
    call terms(v, t)
    call terms(v, t)
    call terms(v, t)
    v(1) = t
  end subroutine
end module

program p
  use cold
  implicit none
  real(8) :: a(4, 100), b(100)
  integer :: i, k
  a = reshape([(mod(k, 7)/7d0, k=1, size(a))], shape(a))
  !$omp target teams distribute parallel do
  do i = 1, 100
    b(i) = 0
    b(i) = b(i)*a(1, i) + a(2, i)
    if (b(i) < 0) then
      call diagnose(a(1, i))
      b(i) = b(i) + a(1, i)
      error stop 'negative sum'
    end if
    b(i) = b(i)*a(2, i) + a(3, i)
    if (b(i) < 0) then
      call diagnose(a(1, i))
      b(i) = b(i)*a(1, i)
      error stop 'negative sum'
    end if
    b(i) = b(i)*a(3, i) + a(4, i)
    if (b(i) < 0) then
      call diagnose(a(1, i))
      b(i) = b(i) - a(1, i)
      error stop 'negative sum'
    end if
    b(i) = b(i)*a(4, i) + a(1, i)
    if (b(i) < 0) then
      call diagnose(a(1, i))
      b(i) = b(i)/a(1, i)
      error stop 'negative sum'
    end if
    b(i) = b(i)*a(1, i) + a(2, i)
    if (b(i) < 0) then
      call diagnose(a(1, i))
      b(i) = max(b(i), a(1, i))
      error stop 'negative sum'
    end if
    b(i) = b(i)*a(2, i) + a(3, i)
    if (b(i) < 0) then
      call diagnose(a(1, i))
      b(i) = -a(1, i)
      error stop 'negative sum'
    end if
    b(i) = b(i)*a(3, i) + a(4, i)
    if (b(i) < 0) then
      call diagnose(a(1, i))
      b(i) = abs(a(1, i))
      error stop 'negative sum'
    end if
    b(i) = b(i)*a(4, i) + a(1, i)
    if (b(i) < 0) then
      call diagnose(a(1, i))
      b(i) = sqrt(a(1, i))
      error stop 'negative sum'
    end if
  end do
  print '(f12.6)', sum(b)
end program
