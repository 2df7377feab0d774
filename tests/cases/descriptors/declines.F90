! test: build
subroutine arrays(maybe, shaky, part, whole, hidden, gaps, n)
  real, allocatable, optional :: maybe(:)
  real, allocatable, volatile :: shaky(:)
  real, allocatable :: part(:), whole(:), hidden(:)
  complex :: gaps(:)
#ifdef WIDE
  real(8), allocatable :: varying(:)
#else
  real(4), allocatable :: varying(:)
#endif
  integer :: n, i
  !$omp target teams distribute parallel do map(part(1:n))
  do i = 1, n
    gaps(i) = maybe(i) + shaky(i) + varying(i) + part(i) + hidden(i) + whole(i)
    read *, whole
    block
      real :: hidden
      hidden = 1
    end block
  end do
end subroutine

subroutine kernels(a, n)
  real, allocatable :: a(:)
  integer :: n, i
  !$omp target teams distribute parallel do nowait
  do i = 1, n
    a(i) = 0
  end do
  !$omp target teams distribute parallel do defaultmap(present: allocatable)
  do i = 1, n
    a(i) = 0
  end do
  !$omp parallel
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = 0
  end do
  !$omp end parallel
end subroutine

subroutine shadowed(a, n, allocated)
  real, allocatable :: a(:)
  integer :: n, i, allocated
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = allocated
  end do
end subroutine

subroutine allocated_there()
  real, allocatable, save :: fresh(:)
  !$omp declare target(fresh)
  integer :: i
  !$omp target
  allocate (fresh(8))
  !$omp end target
  !$omp target teams distribute parallel do
  do i = 1, 8
    fresh(i) = 0
  end do
end subroutine
