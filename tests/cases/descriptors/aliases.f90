! test: build run gfortran
module fields
  real(8), allocatable, target :: shared(:)
end module

program aliases
  use fields, only: v => shared
  implicit none
  real(8), target :: fixed(50)
  real(8), pointer :: plain(:)
  real(8), pointer, contiguous :: one(:), other(:)
  complex(8), allocatable :: z(:)
  logical, allocatable :: flags(:)
  real(8) :: seen(50)
  integer :: i

  allocate (v(50), z(50), flags(50))
  !$omp target data map(v, fixed)
  plain => v
  !$omp target teams loop
  do i = 1, size(v)
    v(i) = 1
    plain(i) = 2
    seen(i) = v(i)
  end do
  if (any(seen /= 2)) stop 1

  one => fixed
  !$omp target parallel do simd
  do i = 1, 50
    fixed(i) = 1
    one(i) = 3
    seen(i) = fixed(i)
  end do
  if (any(seen /= 3)) stop 2

  one(0:) => v(2:)
  other => v
  call shifted(one, other)
  !$omp end target data
  if (any(z(2:) /= (4, 1)) .or. .not. all(flags(2:))) stop 3
  print '(a)', 'PASS'
contains
  subroutine shifted(p, q)
    real(8), pointer, contiguous, intent(in) :: p(:), q(:)
    integer :: k
    !$omp target teams distribute
    do k = 2, 50
      q(k) = 1
      p(k - 2) = 4
      z(k) = cmplx(q(k), 1, 8)
      flags(k) = q(k) == 4
    end do
  end subroutine
end program
