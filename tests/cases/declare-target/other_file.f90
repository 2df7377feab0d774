! test: source build run needed
! declare target scalars and arrays of a module, updated and used by kernels in another file.
module params
  integer :: order = 0
  real(8) :: w(3) = 0, total = 0
  !$omp declare target(order, w, total)
contains
  subroutine push
    order = 2
    w = [1, 2, 3]
    !$omp target update to(order, w)
  end subroutine
end module
! file: first.f90
program p
  use params
  implicit none
  real(8) :: r(4)
  integer :: i
  call push
  order = -1  ! host only: the kernel must see the device's 2
  !$ if (on_host()) order = 2
  !$omp target teams distribute parallel do map(from: r)
  do i = 1, 4
    r(i) = w(2)*order
  end do
  !$omp target
  total = 9
  !$omp end target
  !$omp target update from(total)
  print "(a)", merge("PASS", "FAIL", all(r == 4) .and. total == 9)
contains
  logical function on_host()
    use omp_lib
    on_host = omp_get_num_devices() == 0
  end function
end
