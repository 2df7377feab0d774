! test: build
subroutine arrays(r, n)
  !$omp declare target
  implicit none
  integer, parameter :: width = 20
  integer :: n, j, k, l
  real(8) :: r(n), small(width), large(width, 6), indirect(4), open_ended(8), long(40), kept(4), vector(4), cube(2)
  do j = 1, width
    small(width + 1 - j) = r(j)
    do k = 1, 6
      large(j, k) = small(j)
    end do
  end do
  !dir$ unroll 2
  do j = 1, 4
    indirect(j) = small(j)
  end do
  r(1) = indirect(n)
  do j = 1, n
    if (r(j) > 0) open_ended(j) = 0
  end do
  do j = 1, 40
    long(j) = 0
  end do
  !dir$ nounroll
  do j = 1, 4
    kept(j) = 0
  end do
  !$omp simd
  do j = 1, 4
    vector(j) = 0
  end do
  do j = 1, 2
    do k = 1, 30
      do l = 1, 30
        cube(j) = r(k)*r(l)
      end do
    end do
  end do
  block
    do j = 1, 2
      small(j) = 0
    end do
  end block
end subroutine
