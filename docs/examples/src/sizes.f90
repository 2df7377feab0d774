module sizes
  implicit none
  integer, parameter :: wp = kind(1.0d0), species = 16
end module sizes
