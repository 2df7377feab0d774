program main
  use mixing
  implicit none
  real(wp) :: a(1000), b(1000)

  a = 1
  call mix(size(a), a, b)
  print '(a, i0)', 'checksum ', nint(sum(b))
end program main
