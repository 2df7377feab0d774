! test: build
subroutine asks(a, n, s)
  use omp_lib
  real :: a(n), s, t
  !$omp target parallel do
  do i = 1, n
    a(i) = omp_get_thread_num()
  end do
end subroutine
subroutine unseen(a, n, s)
  use omp_lib
  real :: a(n), s, t
  !$omp target parallel do
  do i = 1, n
    call elsewhere(a(i))
  end do
end subroutine
subroutine steered(a, n, s)
  use omp_lib
  real :: a(n), s, t
  !$omp target parallel do num_threads(64)
  do i = 1, n
    a(i) = 1
  end do
end subroutine
subroutine carried(a, n, s)
  use omp_lib
  real :: a(n), s, t
  !$omp target parallel do private(t)
  do i = 1, n
    a(i) = t; t = i
  end do
end subroutine
subroutine racy(a, n, s)
  use omp_lib
  real :: a(n), s, t
  !$omp target parallel do
  do i = 1, n
    t = i; a(i) = t
  end do
end subroutine
subroutine mapped_bound(a, n, s)
  use omp_lib
  real :: a(n), s, t
  !$omp target parallel do map(to: n)
  do i = 1, n
    a(i) = 1
  end do
end subroutine
subroutine unmapped_sum(a, n, s)
  use omp_lib
  real :: a(n), s, t
  !$omp target
  !$omp parallel do reduction(+: s)
  do i = 1, n
    s = s + a(i)
  end do
  !$omp end target
end subroutine
subroutine statement_between(a, n, s)
  use omp_lib
  real :: a(n), s, t
  !$omp target
  !$omp parallel do
  do i = 1, n
    a(i) = 1
  end do
  call random_number(t)
  !$omp end target
end subroutine
subroutine device_condition(a, n, s)
  use omp_lib
  real :: a(n), s, t
  !$omp target
  if (a(1) > 0) then
  !$omp parallel do
  do i = 1, n
    a(i) = 1
  end do
  end if
  !$omp end target
end subroutine
subroutine deferred(a, n, s)
  use omp_lib
  real :: a(n), s, t
  !$omp target nowait
  a = 1
  a = 2*a
  !$omp end target
end subroutine
subroutine shifted(a, n, s)
  use omp_lib
  real :: a(n), s, t
  !$omp target
  a(2:) = a(:n - 1)
  !$omp end target
end subroutine
subroutine small(a, n, s)
  use omp_lib
  real :: a(n), s, t
  !$omp target parallel do
  do i = 1, 100
    a(i) = 1
  end do
end subroutine
