! Runs the kernel that the first argument names, so that a crash loses no other.
! The second is the number of the harness's sizes, and the third how often to launch it.
program main
  use harness
  use k_flux8
  use k_flux16
  use k_flux24
  use k_mixing
  use k_calls
  use k_stencil
  use k_triad
  use k_tiny
  use k_dot
  use k_scan
  use k_fields
  use k_shapes
  use k_nested
  use k_moments
  use k_rows
  use k_oneteam
  use k_bins
  use k_fastest
  implicit none
  character(16) :: name, number

  call get_command_argument(1, name)
  call get_command_argument(2, number)
  read (number, *) sizes
  call get_command_argument(3, number)
  read (number, *) repeats
  select case (name)
  case ('flux8'); call run_flux8()
  case ('flux16'); call run_flux16()
  case ('flux24'); call run_flux24()
  case ('mixing'); call run_mixing()
  case ('calls'); call run_calls()
  case ('stencil'); call run_stencil()
  case ('triad'); call run_triad()
  case ('tiny'); call run_tiny()
  case ('dot'); call run_dot()
  case ('scan'); call run_scan()
  case ('fields'); call run_fields()
  case ('shapes'); call run_shapes()
  case ('nested'); call run_nested()
  case ('moments'); call run_moments()
  case ('rows'); call run_rows()
  case ('oneteam'); call run_oneteam()
  case ('bins'); call run_bins()
  case ('fastest'); call run_fastest()
  case default; error stop 'no such kernel'
  end select
end program main
