! test: build run needed
! Complex sums go by parts and an integer maximum becomes an update. The rest take a lock.
program p
  implicit none
  complex(8) :: bins(2), turned
  integer :: i, owner, most, claims, old
  real :: least
  bins = 0
  turned = 1
  owner = 0
  most = 0
  claims = 0
  least = 1000
  !$omp target teams distribute parallel do map(tofrom: bins, turned, owner, most, claims, least) private(old)
  do i = 1, 202
    !$omp atomic update
    bins(mod(i, 2) + 1) = bins(mod(i, 2) + 1) - cmplx(1, 2, 8)
    !$omp atomic update
    turned = turned*(0, 1)
    !$omp atomic compare
    if (i > most) most = i
    !$omp atomic compare
    if (least > i) least = i
    !$omp atomic compare capture
    old = owner
    if (owner == 0) owner = i
    !$omp end atomic
    if (old == 0) then
      !$omp atomic update
      claims = claims + 1
    end if
  end do
  if (all(bins == (-101, -202)) .and. turned == -1 .and. most == 202 .and. least == 1 .and. claims == 1) print '(a)', 'PASS'
end program
