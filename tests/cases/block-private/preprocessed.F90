! test: source build run gfortran -DWITH_OFFLOAD -DWIDE
#define WIDTH 2
#define TOUCH(x) x = x + 1
#define CHECK(condition) if (.not. (condition)) error stop 9
! file: sizes.h
#include "sizes.h"
subroutine guarded(r, n)
  implicit none
  integer :: n, i, t(WIDTH), both, one_arm, seen_after, r(n, 3)
# 100 "template.fypp"
#if defined(WITH_ACC)
  !$acc parallel loop private(t, both, one_arm, seen_after)
#elif defined WITH_OFFLOAD
  !$omp target teams distribute parallel do &
# 101 "template.fypp"
  !$omp& private(t, both, one_arm, seen_after)
#endif
  do i = 1, n
#ifdef WIDE
    both = 2
    one_arm = 0
#else
    both = 1
#endif
    t(1) = i
    t(WIDTH) = &
# 102 "template.fypp"
      both
    seen_after = 0
    r(i, 1) = t(1)*t(2)/both + one_arm + seen_after
  end do
#if !defined(WITH_ACC) && defined(WITH_OFFLOAD)
  !$omp end target teams distribute parallel do
#else
  print *, seen_after
#endif
end subroutine

! Two directives share a loop.
subroutine alternatives(r, n)
  integer :: n, i, t(WIDTH), r(n, 3)
#ifdef WIDE
  !$omp target teams distribute parallel do private(t)
#else
  !$omp target parallel do private(t)
#endif
  do i = 1, n
    t(1) = i
    r(i, 2) = t(1)
  end do
end subroutine

! The loop differs between the arms.
subroutine declined(r, n)
  integer :: n, i, t(WIDTH), r(n, 3)
  !$omp target teams distribute parallel do private(t)
#ifdef WIDE
  do i = 1, n
#else
  do i = 1, n/2
#endif
    t(1) = i
    r(i, 3) = t(1)
  end do

  ! A macro hides a statement.
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    t(1) = i
    TOUCH(t(1))
  end do

  ! A conditional cuts a statement.
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    t(1) = 0 &
#ifdef WIDE
      + i &
#endif
      + 0
  end do
end subroutine

program preprocessed
  integer, parameter :: n = 300
  integer :: i, r(n, 3)
  call guarded(r, n)
  call alternatives(r, n)
  call declined(r, n)
  CHECK(all(r == spread([(i, i = 1, n)], 2, 3)))
  print '(a)', 'PASS'
end program
