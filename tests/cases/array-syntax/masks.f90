! test: source build run needed gfortran
module masked
  implicit none
contains
  subroutine work(a)
    !$omp declare target
    integer :: a(4, 7), i, j
    where (a(:, 1) > 2)
      a(:, 1) = 0
      a(:, 2) = a(:, 1) + 1
    elsewhere (a(:, 1) == 1)
      a(:, 2) = -1
    end where
    where (a(:, 3) > 9)
      a(:, 3) = a(4:1:-1, 3)
    elsewhere
      a(:, 3) = sum(a(:, 3))
    end where
    forall (i=2:4) a(i, 4) = a(i - 1, 4)
    forall (i=1:2, j=1:2) a(i, 4 + j) = a(j, 4 + i)
    forall (i=1:4, a(i, 7) > 26)
      a(i, 7) = 0
      a(i, 6) = a(5 - i, 7)
    end forall
  end subroutine
end module
program masks
  use masked
  integer :: a(4, 7), i
  a = reshape([(i, i=1, 28)], [4, 7])
  !$omp target map(tofrom: a)
  call work(a)
  !$omp end target
  if (all([a] == [1, 2, 0, 0, -1, 6, 1, 1, 39, 11, 10, 9, 13, 13, 14, 15, 17, 21, 19, 20, 18, 22, 26, 25, &
                  25, 26, 0, 0])) print '(a)', 'PASS'
end program
