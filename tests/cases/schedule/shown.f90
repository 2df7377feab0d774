! test: source build run needed
program shown
  use omp_lib
  implicit none
  integer, parameter :: n = 600
  integer :: i, even(n), chunked(n), team(n), thread(n), unseen(n), t
  !$omp target parallel do num_threads(7) schedule(static)
  do i = 1, n
    even(i) = omp_get_thread_num()
  end do
  !$omp target parallel num_threads(4)
  !$omp do schedule(monotonic: static, 5)
  do i = n, 1, -1
    chunked(n + 1 - i) = omp_get_thread_num()
  end do
  !$omp end target parallel
  !$omp target teams distribute parallel do num_teams(3) num_threads(4) dist_schedule(static, 50) schedule(static, 2)
  do i = 1, n
    team(i) = omp_get_team_num()
    thread(i) = omp_get_thread_num()
  end do

  ! This loop cannot tell.
  !$omp target teams distribute parallel do schedule(static) private(t)
  do i = 1, n
    t = i
    unseen(i) = t
  end do
  if (any(even(:430) /= [((i - 1)/86, i = 1, 430)]) .or. any(even(431:) /= [(5 + i/85, i = 0, 169)])) error stop 1
  if (any(chunked /= [(mod(i/5, 4), i = 0, n - 1)])) error stop 2
  if (any(team /= [(mod(i/50, 3), i = 0, n - 1)]) .or. any(thread /= [(mod(mod(i, 50)/2, 4), i = 0, n - 1)])) error stop 3
  print '(a)', 'PASS'
end program
