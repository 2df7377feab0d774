! test: build
! A type-bound operator is a call, and this one asks for the thread's number.
module m
  use omp_lib
  type tag
    integer :: v
  contains
    procedure :: plus
    generic :: operator(+) => plus
  end type
contains
  integer function plus(l, r)
    !$omp declare target
    class(tag), intent(in) :: l
    integer, intent(in) :: r
    plus = l%v + r + omp_get_thread_num()
  end function
end module
subroutine s(tags, who, n)
  use m
  integer :: n, who(n), i
  type(tag) :: tags(n)
  !$omp target teams distribute parallel do
  do i = 1, n
    who(i) = tags(i) + 1
  end do
end subroutine
