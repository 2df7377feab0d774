! test: build run
! The team number is asked for two calls deep.
module m
  use omp_lib
contains
  integer function slot()
    !$omp declare target
    slot = omp_get_team_num()
  end function
  subroutine work(x)
    !$omp declare target
    integer :: x
    x = slot()
  end subroutine
end module
program p
  use m
  integer :: who(10000), i
  call omp_set_num_teams(2)
  !$omp target teams distribute parallel do map(from: who) if(target: .false.)
  do i = 1, 10000
    call work(who(i))
  end do
  if (maxval(who) < 2) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', maxval(who)
  end if
end program
