! test: source build run needed
! Fetching one component must not bring back the addresses of those that have been freed.
type field
  integer, allocatable :: v(:), scalar
end type
type(field), allocatable :: q(:)
integer :: i, k
allocate (q(4))
!$omp target enter data map(to: q)
do i = 1, 4
  allocate (q(i)%v(i:9), q(i)%scalar, source=i)
  !$omp target enter data map(to: q(i)%v(5:9), q(i)%scalar)
  !$omp target map(alloc: q(i)%v(5:9), q(i)%scalar)
  q(i)%v(9) = q(i)%scalar + lbound(q(i)%v, 1)
  !$omp end target
end do
k = 0
do i = 1, 4
  if (i == 3) then
    !$omp target update from(q(i)%v(5:9))
  end if
  !$omp target exit data map(from: q(i)%v(5:9), q(i)%scalar)
  k = k + q(i)%v(9)
  deallocate (q(i)%v, q(i)%scalar)
end do
if (k == 20 .and. .not. any([(allocated(q(i)%v), i=1, 4)])) print '(a)', 'PASS'
end
