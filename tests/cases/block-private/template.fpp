! test: source
#:include 'macros.fpp'
#:def helper(name)
  do ${name}$ = 1, 2
#:enddef
module template
contains
#:for DIRECTION in [1, 2]
  subroutine sweep_${DIRECTION}$(r, n)
    integer :: n, i
    real :: r(n, 2), t, u
    !$omp target teams distribute parallel do private(t, u)
    do i = 1, n
      t = i
      #:if DIRECTION == 1
        u = t
      #:endif
      r(i, 1) = t + u
    end do
    !$omp target teams distribute parallel do private(t)
    do i = 1, n
      t = i
      r(i, ${DIRECTION}$) = t
    end do
    !$omp target teams distribute parallel do private(t)
    do i = 1, n
      @:UPDATE(t, &
        & i)
    end do
    #:for LIMIT in [1, 2]
      !$omp target parallel do
      do i = 1, n
        if (i > 1) cycle
      end do
    #:endfor
  end subroutine
#:endfor
end module
