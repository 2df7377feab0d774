! test: source
! Each STOP has a reason not to be carried out by the host.
subroutine run(a, text, hush)
  use omp_lib
  character(4) :: text
  logical :: hush
  !$omp target nowait
  if (a < 0) stop 1
  !$omp end target
  !$omp target parallel do ordered
  do k = 1, 8
    if (a < 0) stop 2
  end do
  !$omp target parallel
  if (a < 0) stop 3
  !$omp barrier
  !$omp end target parallel
  !$omp target
  error stop text
  !$omp end target
  !$omp target
  stop 5, quiet=hush
  !$omp end target
  !$omp target
  if (omp_is_initial_device()) stop 6
  !$omp end target
end subroutine
