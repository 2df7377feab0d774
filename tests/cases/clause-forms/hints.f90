! test: source build run needed
program hints
  use omp_lib
  implicit none
  integer, parameter :: n = 600
  integer :: i, t, total
  integer, target :: r(n)
  total = 0
  r = 0
  !$omp task depend(out: r) shared(r)
  r = 1
  !$omp end task
  !$omp target enter data map(to: r) depend(inout: r) nowait
  !$omp target teams distribute parallel do private(t) allocate(omp_default_mem_alloc: t) order(concurrent) &
  !$omp& reduction(-: total) uses_allocators(omp_default_mem_alloc) depend(inout: r)
  do i = 1, n
    t = r(i)
    total = total - t
  end do
  !$omp target data use_device_addr(r)
  call double(r)
  !$omp end target data
  !$omp target exit data map(from: r) depend(in: r)
  if (total /= -n .or. r(n) /= 2) error stop 1
  print '(a)', 'PASS'
contains
  subroutine double(on_device)
    integer :: on_device(n)
    !$omp target is_device_ptr(on_device)
    on_device(n) = 2*on_device(n)
    !$omp end target
  end subroutine
end program
