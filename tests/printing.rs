//! What device code prints is what a serial build prints.

use offlift::{Profile, Status};
use support::engine::{Sources, rewrite, settings};
use support::{Device, Host, Program};

const CHECKS: &str = "module checks
  integer, parameter :: wp = kind(1d0)
contains
  subroutine complain(message, cell, state)
    !$omp declare target
    character(*), intent(in) :: message
    integer, intent(in) :: cell
    real(wp), intent(in) :: state(3)
    character(12) :: place
    place = 'checks'
    if (cell > 0) print *, 'in '//trim(place)//': ', message, cell, state, cell > 2, real(state(1))
    write (6, 10) cmplx(state(1), state(2), wp), 2_8**40 + cell
10  format ('it''s ', 2f6.2, i16)
  end subroutine
  subroutine check(cell, x)
    !$omp declare target
    integer, intent(in) :: cell
    real(wp), intent(in) :: x
    if (x < 0) call complain('negative density', cell, [x, 2*x, 0.1_wp])
  end subroutine
end module
";

const MAIN: &str = "program main
  use checks
  real(wp) :: rho(500)
  integer :: i, step
  do step = 1, 3
    rho = 1
    if (step /= 2) rho(step) = -step
    !$omp target teams distribute parallel do
    do i = 1, 500
      call check(i, rho(i))
    end do
    print *, 'step', step
  end do
  call check(7, -7._wp)
end program
";

#[test]
fn a_procedure_prints_after_the_kernel_from_its_own_file_or_another() {
    let apart = Sources(vec![("checks.f90".into(), CHECKS.into()), ("main.f90".into(), MAIN.into())]);
    let expected = apart.program().run_on_host(Host::FlangSerial).assert_succeeded().words();
    let together = Sources::one("main.f90", &[CHECKS, MAIN].concat());
    for (sources, device) in [(apart, Device::Gfx90a), (together, Device::Unoptimised)] {
        let rewritten = sources.rewrite(&settings(Profile::Build));
        assert_eq!(rewritten.count("device-print", Status::Warning), 0, "{:?}", rewritten.findings);
        rewritten.program().on(device).emulate().assert_prints(&expected);
    }
}

#[test]
fn a_launch_prints_256_lines_and_counts_the_others() {
    let kernel = "program main\n!$omp target teams distribute parallel do\ndo i = 1, 300\n@\nend do\nend program\n";
    let procedure = "module m\ncontains\nsubroutine say()\nprint *, 'x'\nend subroutine\nend module\n";
    for text in [
        kernel.replace('@', "print *, 'x'"),
        procedure.to_owned() + &kernel.replace('@', "block\nuse m\ncall say()\nend block"),
    ] {
        let run = Program::new(rewrite(&text, Profile::Build).text()).emulate();
        run.assert_prints(&["x"; 256].join(" "));
        assert!(run.stderr.contains("offlift: 44 more lines were not printed"), "{run}");
    }
}
