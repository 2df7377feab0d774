! test: source build run needed
module constants
  implicit none
  type, private :: entry
    integer :: values(2), count
  end type
  real(8), parameter :: w(3) = [1, 2, 4]
  integer, parameter :: grid(0:1, -1:0) = reshape([1, 2, 3, 4], [2, 2])
  integer, private :: n
  integer, parameter :: large(4000) = [(n, n=1, 4000)]
  type(entry), parameter :: one = entry([5, 6], 2), table(*) = [entry([1, 2], 7), entry([3, 4], 8)]
  character(*), parameter :: word = 'abc', words(2) = ['de', 'fg']
  logical, parameter :: flags(2) = [.false., .true.]
contains
  integer function in_procedure(k)
    !$omp declare target
    integer :: k
    in_procedure = large(k)
  end function
end module
! file: constants.f90
program p
  use constants, weights => w
  implicit none
  integer, parameter :: own(2) = [10, 20]
  integer :: r(8, 2), k, j
  !$omp target teams distribute parallel do
  do k = 1, 2
    r(1, k) = int(weights(k) + weights(3)) + grid(k - 1, -1) + large(1000*k)
    r(2, k) = one%values(k) + table(k)%count + table(2)%values(k) + one%count
    r(3, k) = iachar(word(k:k)) + iachar(words(k)(1:1))
    if (k > 2) then
      r(4, k) = 0
    else if (flags(k)) then
      r(4, k) = 1
    else
      r(4, k) = 2
    end if
    r(5, k) = 0
    !dir$ unroll
    do j = 1, 2
      r(5, k) = r(5, k) + own(j)
    end do
    r(6, k) = in_procedure(k) + own(size(own))
    r(7, k) = 0
    !$omp atomic
    r(7, k) = r(7, k) + own(k)
    if (k == 1) goto 10
    r(7, k) = -r(7, k)
10  r(8, k) = own(3 - k)
  end do
  if (all(r(:, 1) == [1006, 17, 197, 2, 30, 21, 10, 20]) .and. all(r(:, 2) == [2008, 20, 200, 1, 30, 22, -20, 10])) &
    print '(a)', 'PASS'
end program
