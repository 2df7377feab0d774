! test: build run spmd
program fields
  implicit none
  integer, parameter :: n = 700
  type field
    integer :: values(n)
  end type
  type(field) :: q(2)
  integer :: i, t(2), total
  integer(1) :: a, b
  q(1)%values = 1
  !$omp target teams distribute parallel do private(t)
  do i = 1, n
    t(1) = i*q(1)%values(i)
    q(2)%values(i) = t(1)
  end do

  ! The product of the trip counts overflows the indices' kind.
  total = 0
  !$omp target teams loop collapse(2) private(t) map(total) num_teams(3)
  do a = 100, 1, -1
    do b = -50, 49
      t(1) = 1
      !$omp atomic update
      total = total + t(1)
    end do
  end do
  if (any(q(2)%values /= [(i, i = 1, n)]) .or. total /= 10000) error stop 1
  print '(a)', 'PASS'
end program
