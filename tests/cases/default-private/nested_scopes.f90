! test: source build run needed gfortran
! `t` and `seed` are used only inside nested constructs.
program p
  implicit none
  integer :: a(200), b(200), t(2), seed, i
  seed = 5
  !$omp target parallel do default(private) shared(a)
  do i = 1, 200
    block
      t(1) = i
      t(2) = 2*i
      a(i) = t(1 + mod(i, 2))
    end block
  end do
  !$omp target map(tofrom: b)
  !$omp parallel default(firstprivate) shared(b)
  !$omp do
  do i = 1, 200
    associate (x => b(i))
      x = seed + i
    end associate
  end do
  !$omp end parallel
  !$omp end target
  print '(a)', merge('PASS', 'FAIL', all(a == [(i*(1 + mod(i, 2)), i = 1, 200)]) .and. all(b == [(5 + i, i = 1, 200)]))
end program
