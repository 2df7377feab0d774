! test: build run gfortran -DWIDE
! An `end` directive serves the directives of several arms, or stands under a condition of its own.
program main
  implicit none
  integer :: i, j, a(50), b(4, 50), t(2)
#ifdef WIDE
  !$omp target teams distribute parallel do private(t) thread_limit(64)
#else
  !$omp target teams distribute parallel do private(t)
#endif
  do i = 1, 50
    t = i
    a(i) = t(1) + t(2)
  end do
  !$omp end target teams distribute parallel do
  !$omp target teams distribute
  do i = 1, 50
#ifdef BIND
    !$omp loop bind(parallel) private(t)
#else
    !$omp parallel do private(t)
#endif
    do j = 1, 4
      t = j
      b(j, i) = t(1)*t(2) + a(i)
    end do
#ifdef HAVE_LOOP
    !$omp end loop
#else
    !$omp end parallel do
#endif
  end do
  if (sum(b) == 1500 + 4*2550) print '(a)', 'PASS'
end program
