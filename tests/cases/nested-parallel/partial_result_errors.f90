! test: source
! A complex sum can have no copy by hand, and the body uses its partial value.
subroutine errors(a)
  complex :: a(8, 4), s
  integer :: i, j
  !$omp target teams distribute parallel do private(s)
  do i = 1, 4
    s = 100
    !$omp parallel do reduction(+: s)
    do j = 1, 8
      s = s + j
      a(j, i) = s
    end do
  end do
end subroutine
