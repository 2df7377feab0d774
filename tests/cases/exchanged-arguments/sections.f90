! test: source
! Constant ranges keep parts of an array apart, and `c_f_pointer` is no procedure of the user's, but moves a pointer.
subroutine apart(a, n)
  use iso_c_binding, only: c_loc, point => c_f_pointer
  real, target :: a(4, 8, n)
  real, pointer :: p(:), q(:)
  !$omp target
  do k = 1, n
    call harmless(a(:, 1, k), a(:, 4:8, k), a(:, 3:2:-1, k))
    call halves(a(:2, :, k), a(3:, :, k))
    call meeting(a(:, 4, k), a(:, 8:4:-2, n - k))
    call point(c_loc(a(1, 1, k)), p, [4])
    call point(c_loc(a(1, 1, n - k)), fptr=q, shape=[4])
    call pointees(p, q)
  end do
  !$omp end target
contains
  subroutine harmless(x, y, z)
    real :: x(:), y(:, :), z(:, :)
    x(1) = y(1, 1) + z(1, 1)
  end subroutine
  subroutine halves(x, y)
    real :: x(:, :), y(:, :)
    x(1, 1) = y(1, 1)
  end subroutine
  subroutine meeting(x, y)
    real :: x(:), y(:, :)
    x(1) = y(1, 3)
  end subroutine
  subroutine pointees(x, y)
    real :: x(:), y(:)
    x(1) = y(1)
  end subroutine
end subroutine
