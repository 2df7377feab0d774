! test: source build run
! A disassociated pointer as MASK is an absent mask.
module m
contains
  real function total(a, keep)
    !$omp declare target
    real, intent(in) :: a(4)
    logical, pointer, intent(in) :: keep(:)
    total = sum(a, mask=keep)
  end function
end module
program p
  use m
  implicit none
  real :: a(4), s(1)
  a = 1
  !$omp target map(from: s)
  block
    logical, pointer :: keep(:)
    nullify (keep)
    s(1) = total(a, keep)
  end block
  !$omp end target
  if (s(1) == 4) then
    print '(a)', 'PASS'
  else
    print *, 'FAIL', s
  end if
end program
