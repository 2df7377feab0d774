! test: build run needed gfortran
! Threads pass a named `critical`, in the kernel and in a procedure.
module m
contains
  subroutine visit(visits)
    !$omp declare target
    integer :: visits
    !$omp critical(tally)
    visits = visits + 1
    !$omp end critical(tally)
  end subroutine
end module
program p
  use m
  implicit none
  integer :: i, best, at, visits
  best = -1
  visits = 0
  !$omp target parallel do map(tofrom: best, at, visits)
  do i = 1, 500
    !$omp critical(peak)
    if (mod(37*i, 501) > best) then
      best = mod(37*i, 501)
      at = i
    end if
    !$omp end critical(peak)
    if (mod(i, 5) > 0) call visit(visits)
  end do
  if (visits == 400 .and. best == 500 .and. mod(37*at, 501) == 500) print '(a)', 'PASS'
end program
