! test: source
program p
  type t
    integer :: k
    real, allocatable :: u(:), v(:)
  end type
  type(t) :: s
  s%k = 1
  !$omp target enter data map(to: s)
  allocate(s%u(4), s%v(4), source=1.)
  !$omp target enter data map(to: s%u, s%v)
  !$omp target
  s%u(2) = 5; s%k = 3
  !$omp end target
  !$omp target exit data map(delete: s%v)
  deallocate(s%v)
  !$omp target update from(s)
  if (allocated(s%v)) print *, 'update'
  !$omp target exit data map(from: s%u)
  !$omp target exit data map(from: s)
  if (.not. allocated(s%v) .and. s%u(2) == 5 .and. s%k == 3) then; print '(a)', 'PASS'; else; print *, allocated(s%v), s%u, s%k; end if
end
