! test: build run needed
! A user-defined reduction that finds a maximum with its place.
program p
  use omp_lib
  implicit none
  type peak
    real(8) :: v
    integer :: at
  end type
  !$omp declare reduction(higher: peak: omp_out = merge(omp_in, omp_out, omp_in%v > omp_out%v)) &
  !$omp& initializer(omp_priv = peak(-1d0, 0))
  type(peak) :: best
  integer :: i
  best = peak(-1d0, 0)
  !$omp target teams distribute parallel do reduction(higher: best)
  do i = 1, 1000
    if (omp_get_team_num() < 0) cycle  ! keeps grid-loop away
    if (1000 - abs(i - 613) > best%v) best = peak(1000 - abs(i - 613), i)
  end do
  print "(a)", merge("PASS", "FAIL", best%at == 613)
end
