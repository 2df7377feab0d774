! test: source build run needed
program main
  call run()
contains
  subroutine run()
    type cell
      real, allocatable :: values(:)
    end type
    type(cell) :: q(2)
    allocate (q(2)%values(4), source=1.)
    !$omp target
    q(2)%values(1) = q(2)%values(2) + 1
    !$omp end target
    if (q(2)%values(1) == 2) print '(a)', 'PASS'
  end subroutine
end program
