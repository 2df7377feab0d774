! test: source build run heap needed
module shifts
  implicit none
  integer :: common_values(4)
  !$omp declare target(common_values)
contains
  elemental integer function plus_first(x)
    !$omp declare target
    integer, intent(in) :: x
    plus_first = x + common_values(1)
  end function
  subroutine work(a, n, k)
    !$omp declare target
    integer :: n, k
    integer, target :: a(n, 11)
    integer, pointer :: p(:), q(:)
    integer :: v(4)
    a(2:n, 1) = a(1:n - 1, 1)
    a(1 + k:n - 2 + k, 2) = a(2:n - 1, 2)
    a(3:n - 1, 3) = a(1:n - 3, 3) + a(4:n, 3)
    a(:, 4) = a(n:1:-1, 4)
    p => a(2:, 5)
    q => a(:n - 1, 5)
    p = q
    q => a(2:, 6)
    p = p + q
    v(:) = a(1:4, 7)
    v(v(4:1:-1)/100 + [1, 2, 3, 4]) = v(4:1:-1)
    a(1:4, 7) = v
    a(:, 8) = a(:, 8)*a(1, 8) - sum(a(:, 8))
    associate (tail => a(2:5, 9))
      tail = a(1:4, 9)
    end associate
    common_values = a(1:4, 10)
    common_values = plus_first(common_values)
    a(1:4, 10) = common_values
    a(:, 11:11) = eoshift(a(:, 11:11), -count(a(1:k, 1:1) > 0, 1))
  end subroutine
end module
program overlap
  use shifts
  implicit none
  integer, parameter :: n = 7
  integer :: a(n, 11), b(n, 11), i
  a = reshape([(i, i=1, size(a))], shape(a))
  b = a
  !$omp target map(tofrom: a)
  call work(a, n, 2)
  !$omp end target
  b(2:, 1) = b(:6, 1)
  b(3:, 2) = b(2:6, 2)
  b(3:6, 3) = b(1:4, 3) + b(4:7, 3)
  b(:, 4) = b(n:1:-1, 4)
  b(2:, 5) = b(:6, 5) + b(2:, 6)
  b(1:4, 7) = b(4:1:-1, 7)
  b(:, 8) = b(:, 8)*b(1, 8) - sum(b(:, 8))
  b(2:5, 9) = b(1:4, 9)
  b(1:4, 10) = b(1:4, 10) + b(1, 10)
  b(:, 11) = eoshift(b(:, 11), -2)
  if (all(a == b)) print '(a)', 'PASS'
end program
