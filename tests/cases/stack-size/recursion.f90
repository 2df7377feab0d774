! test: source
program p
  real :: a(64), t(6000)
  !$omp target teams distribute parallel do private(t)
  do i = 1, 64
    do k = 1, 6000
      t(k) = k
    end do
    a(i) = t(i*90) + f(i)
  end do
  if (a(2) == 182) print '(a)', 'PASS'
contains
  recursive real function f(n) result(r)
    r = 1
    if (n > 1) r = sqrt(f(n - 1)**2) + 1
  end function
end
