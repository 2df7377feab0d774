! test: build run
module sections
  implicit none
contains
  subroutine number(a, on_device)
    real(8), intent(out) :: a(:, :)
    logical :: on_device
    integer :: i, j
    !$omp target teams distribute parallel do collapse(2) map(from: a) if(target: on_device)
    do j = 1, size(a, 2)
      do i = 1, size(a, 1)
        a(i, j) = i + j
      end do
    end do
  end subroutine

  subroutine add(total, a, b)
    real(8) :: total(:), a(:), b(:)
    integer :: i
    !$omp target teams distribute parallel do map(to: a)
    do i = 1, size(total)
      total(i) = total(i) + a(i) + b(i)
    end do
  end subroutine
end module

program gaps
  use sections
  implicit none
  real(8) :: x(4, 60), want(4, 60)
  integer :: i, j, round

  do round = 1, 3
    x = reshape([(i, i = 1, size(x))], shape(x))
    want = x
    want(2:3, 2:59) = reshape([((i + j, i = 1, 2), j = 1, 58)], [2, 58])
    want(2, :) = want(2, :) + want(1, :) + want(4, 60:1:-1)
    want(3, 1:20) = want(3, 1:20) + want(1, 30:49) + want(4, 15:34)
    !$omp target data map(x) if(round == 2)
    call number(x(2:3, 2:59), round /= 3)
    call add(x(2, :), x(1, :), x(4, 60:1:-1))
    call add(x(3, 1:20), x(1, 30:49), x(4, 15:34)) ! the first two overlap only through the third
    !$omp end target data
    if (any(x /= want)) stop 1
  end do
  print '(a)', 'PASS'
end program
