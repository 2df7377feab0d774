! test: build
module state
  real, allocatable :: resident(:)
  !$omp declare target(resident)
end module

subroutine arrays(maybe, shaky, part, whole, asked, hidden, rare, lent, n)
  use state
  real, allocatable, optional :: maybe(:)
  real, allocatable, volatile :: shaky(:)
  real, allocatable :: part(:), whole(:), asked(:), hidden(:), rare(:), lent(:)
#ifdef WIDE
  real(8), allocatable :: varying(:)
#else
  real(4), allocatable :: varying(:)
#endif
  integer :: n, i
  !$omp target data use_device_addr(lent)
  !$omp target teams distribute parallel do map(part(1:n))
  do i = 1, n
    resident(i) = maybe(i) + shaky(i) + varying(i) + part(i) + lent(i) + hidden(i) + asked(i) + whole(i)
    if (allocated(asked)) read *, whole
    block
      real :: hidden
      hidden = 1
    end block
    if (i > 5) cycle
    rare(i) = 0
  end do
  !$omp end target data
end subroutine

subroutine kernels(a, n)
  real, allocatable :: a(:)
  integer :: n, i
  !$omp target teams distribute parallel do nowait
  do i = 1, n
    a(i) = 0
  end do
  !$omp target teams distribute parallel do depend(out: n)
  do i = 1, n
    a(i) = 0
  end do
  !$omp target teams distribute parallel do map(always, to: a)
  do i = 1, n
    a(i) = 0
  end do
  !$omp target teams distribute parallel do defaultmap(present: allocatable)
  do i = 1, n
    a(i) = 0
  end do
  !$omp target teams distribute parallel do has_device_addr(a)
  do i = 1, n
    a(i) = 0
  end do
  !$omp target teams distribute parallel do device(next_device())
  do i = 1, n
    a(i) = 0
  end do
  !$omp target teams distribute
  do i = 1, n
    a(i) = outside(i)
  end do
  !$omp parallel
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = 0
  end do
  !$omp end parallel
end subroutine

subroutine large(a, p, q, r, s, n)
  real, allocatable :: a(:, :), p(:, :, :, :, :, :, :), q(:, :, :, :, :, :, :), r(:, :, :, :, :, :, :), s(:, :, :, :, :, :, :)
  integer :: n, i, e
  !$omp target teams distribute parallel do
  do i = 1, n
    do e = 1, 60
      a(i, e) = 2*a(i, e)
    end do
  end do
  !$omp target teams distribute parallel do
  do i = 1, n
    p(i, 1, 1, 1, 1, 1, 1) = q(i, 1, 1, 1, 1, 1, 1) + r(i, 1, 1, 1, 1, 1, 1) + s(i, 1, 1, 1, 1, 1, 1)
  end do
  !$omp target teams distribute parallel do reduction(+: total)
  do i = 1, n
    total = total + p(i, 1, 1, 1, 1, 1, 1)
  end do
  !$omp target teams distribute parallel do reduction(+: total) reduction(max: top)
  do i = 1, n
    total = total + a(i, 1)
    top = max(top, a(i, 1))
  end do
end subroutine

subroutine shadowed(a, n, allocated)
  real, allocatable :: a(:)
  integer :: n, i, allocated
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = allocated
  end do
end subroutine
