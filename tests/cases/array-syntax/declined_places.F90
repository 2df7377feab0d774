! test: source
subroutine named_branch(a, n)
  real :: a(8)
  integer :: n
  !$omp declare target
  choice: if (n > 1) then
    n = 1
  else if (norm2(a) > 1) then choice
    n = 2
  else choice
    n = 3
  end if choice
end subroutine

subroutine conditional_branch(a, n)
  real :: a(8)
  integer :: n
  !$omp declare target
  if (n > 1) then
    n = 1
#ifdef NORM
  else if (norm2(a) > 1) then
    n = 2
#endif
  end if
end subroutine

subroutine conditional_in_mask(a, b)
  real :: a(8), b(8)
  !$omp declare target
  where (a > 0)
    a = a(8:1:-1)
#ifdef BOTH
    b = 0
#endif
  end where
end subroutine

subroutine shared_end(a, b)
  real :: a(8), b(8)
  integer :: i, j
  !$omp declare target
  do 10 i = 1, 8
    do 10 j = 1, int(norm2(a))
      b(i) = j
10 continue
end subroutine

subroutine reused_index(a, i)
  integer :: a(:), i
  !$omp declare target
  a = [0, (i, i = 1, i)]
end subroutine

subroutine moving_subscripts(k)
  integer :: k(8), i
  !$omp declare target
  forall (i = 1:8) k(k(i)) = k(9 - i)
end subroutine

subroutine moving_substring(words)
  character(4) :: words(2)
  !$omp declare target
  words(:)(1:ichar(words(1)(1:1))) = 'x'
end subroutine

subroutine moving_parent(cells)
  type cell
    integer, allocatable :: v(:)
  end type
  type(cell) :: cells(4)
  integer, external :: next
  !$omp declare target
  cells(next())%v = [1, 2]
end subroutine
