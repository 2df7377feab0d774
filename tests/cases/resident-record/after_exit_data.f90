! test: build run
module m
  type t
    integer :: k
    real :: u(4)
  end type
  type(t), allocatable :: s(:)
contains
  subroutine step()
  !$omp target
  s(2)%k = s(2)%k + 1
  !$omp end target
  end subroutine
end module
program p
  use m
  allocate(s(2)); s%k = 1
  call step()
  s%k = s%k*10
  call step()
  if (s(2)%k /= 21) print *, 'a', s%k
  !$omp target enter data map(to: s)
  call step()
  !$omp target exit data map(from: s)
  s%k = s%k*10
  call step()
  if (s(2)%k /= 221) print *, 'b', s%k
  print '(a)', 'PASS'
end
