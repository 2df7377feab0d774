! test: build run gfortran spmd
module hidden
  private :: wp
  integer, parameter :: wp = 8
  real(wp) :: of_hidden_kind(2)
end module

program forms
  use hidden
  implicit none
  integer, parameter :: n = 700, min = 3, mod = 5
  integer :: i, k, t(2), r(n, 5), omp_get_thread_num, twin, other
  equivalence (twin, other)
  omp_get_thread_num = 1
  r = 0

  ! Users' names hide intrinsics and an OpenMP function.
  !$omp target teams distribute parallel do private(t, twin, of_hidden_kind) default(none) &
  !$omp& shared(r, omp_get_thread_num) if(n > 0) nowait
  rows: do i = 1, n
    do k = 1, 2
      t(k) = i
      if (i == -min*mod) cycle rows
    end do
    twin = t(2)
    of_hidden_kind(1) = twin
    r(i, 1) = int(of_hidden_kind(1))*omp_get_thread_num
  end do rows
  !$omp taskwait

  !$omp target
  !$omp teams
  !$omp distribute parallel do simd collapse(2) private(t)
  do k = 2, 3
    do i = 1, n
      t(1) = i
      r(i, k) = t(1)
    end do
  end do
  !$omp end teams
  !$omp end target

  ! The second loop needs the barrier after the first.
  !$omp target parallel
  !$omp do private(t)
  do i = 1, n
    t(1) = n + 1 - i
    r(i, 4) = t(1)
  end do
  !$omp do private(t)
  do i = 1, n
    t(1) = r(n + 1 - i, 4)
    r(i, 5) = t(1)
  end do
  !$omp end target parallel

  ! Nothing here would gain.
  !$omp target teams distribute parallel do
  do i = 1, n
    r(i, 4) = i
  end do

  do i = 1, n
    if (any(r(i, :) /= i)) error stop 1
  end do
  print '(a)', 'PASS'
end program
