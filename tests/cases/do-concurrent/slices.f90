! test: build run -fdo-concurrent-to-openmp=device
! Array intrinsics in a DO CONCURRENT that runs on the device. The same body under `!$omp target` is cured.
program p
  implicit none
  real(8), allocatable :: a(:,:), s(:)
  integer :: i
  allocate(a(4,300), s(300)); a = 2
  do concurrent (i = 1:300)
    a(:,i) = modulo(a(:,i) + i, 3d0)
    s(i) = norm2(a(:,i))
  end do
  print '(a)', merge('PASS', 'FAIL', abs(s(2) - 2) < 1d-12 .and. s(1) == 0)
end
