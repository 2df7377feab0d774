//! Runs programs whose device code reaches a STOP.

use support::engine::{PROFILES, rewrite};
use support::{Host, Status};

/// The fifth iteration stops before a store that would crash.
const IN_KERNEL: &str = "program p
  integer :: a(8), i, k
  a = 1
  a(5) = -40
  !$omp target teams distribute
  do k = 1, 8
    !$omp parallel do
    do i = 1, 2
      if (a(k) == 0) stop 1
      if (a(k) < 0) error stop 2 - a(k)
    end do
    a(k + (1 - a(k))*50000000) = 1
  end do
  print *, 'went on'
end program
";

/// `WHERE` is the device, or the host.
const IN_PROCEDURE: &str = "module m
contains
  pure integer function checked(x)
    use omp_lib
    !$omp declare target
    integer, intent(in) :: x
    if (x < 0) error stop 7
    checked = x
  end function
end module
program p
  use m
  integer :: a(2)
  a = [1, -1]
  !$omp target map(a)
  a(1) = checked(a(1))
  !$omp end target
  print *, a(1)
  flush (6)
  !$omp target map(a) if(WHERE)
  a(2) = checked(a(2))
  !$omp end target
  print *, 'went on'
end program
";

#[test]
fn a_kernels_stop_code_is_the_exit_status() {
    for profile in PROFILES {
        let run = rewrite(IN_KERNEL, profile).program().emulate();
        assert_eq!((run.status, run.words()), (Status::Exited(42), String::new()), "{run}");
    }
}

#[test]
fn a_procedure_aborts_on_the_device() {
    let source = IN_PROCEDURE.replace("WHERE", ".true.");
    assert_eq!(support::Program::new(&source).emulate().status, Status::BuildFailed);
    let program = rewrite(&source, PROFILES[0]).program();
    let run = program.emulate();
    assert!(run.faulted("trapped") && run.words() == "1", "{run}");
}

#[test]
fn a_procedure_still_stops_on_the_host() {
    let program = rewrite(&IN_PROCEDURE.replace("WHERE", ".false."), PROFILES[0]).program();
    assert_eq!(program.emulate().status, Status::Exited(7));
    assert_eq!(program.run_on_host(Host::GfortranOpenMp).status, Status::Exited(7));
}

#[test]
fn a_stop_in_do_concurrent_links() {
    for profile in PROFILES {
        let run = rewrite(include_str!("cases/device-stop/do_concurrent.f90"), profile).program().emulate();
        assert!(run.prints("PASS"), "{run}");
    }
}
