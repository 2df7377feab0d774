! test: build
! What a call of an ENTRY does is not known, so the runtime still chooses the numbers of teams and threads.
module m
  use omp_lib
contains
  subroutine clear(x)
    !$omp declare target
    integer :: x
    x = 0
    return
  entry mark(x)
    x = omp_get_team_num()
  end subroutine
end module
subroutine s(who, n)
  use m
  integer :: n, who(n), i
  !$omp target teams distribute parallel do
  do i = 1, n
    call mark(who(i))
  end do
end subroutine
