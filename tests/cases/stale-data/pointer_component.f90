! test: source
program p
  type t
    real, pointer :: c(:)
  end type
  type(t) :: s
  allocate(s%c(4), source=1.)
  !$omp target
  s%c(1) = 3
  !$omp end target
  if (s%c(1) == 3) print '(a)', 'PASS'
end
