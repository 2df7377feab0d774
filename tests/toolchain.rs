//! The other tests trust the toolchain and its figures, so these check both on stock flang.

use std::time::Duration;

use support::{Host, Program, Status, corpus, corpus_files};

fn squares() -> Program {
    Program::new(
        "program squares
  integer :: a(1000), i
  a = 0
  !$omp target teams distribute parallel do map(from: a)
  do i = 1, 1000
    a(i) = nint(real(i, 8)**2.0d0*cos(0.0d0*i))
  end do
  print *, sum(a)
end program
",
    )
}

const SUM_OF_SQUARES: &str = "333833500";

#[test]
fn ordered_is_wrong_on_the_device_and_right_on_the_host() {
    let program = Program::new(corpus("defects/ordered.f90"));
    let run = program.emulate();
    assert!(!run.launches.is_empty() && !run.prints("PASS"), "{run}");
    program.run_on_host(Host::FlangSerial).assert_prints("PASS");
}

#[test]
fn a_call_to_the_fortran_runtime_is_listed_and_fails_the_link() {
    let program = Program::new(corpus("defects/modulo_real.f90"));
    assert_eq!(program.device_runtime_calls().unwrap(), ["_FortranAModuloReal8"]);
    let run = program.emulate();
    assert_eq!(run.status, Status::BuildFailed);
    assert!(run.stderr.contains("undefined symbol: _FortranAModuloReal8"), "{run}");
}

#[test]
fn use_of_the_device_heap_is_listed() {
    let calls = Program::new(corpus("defects/heap_exhausted.f90")).device_runtime_calls().unwrap();
    assert!(calls.contains(&"malloc".to_owned()), "{calls:?}");
    assert!(squares().device_runtime_calls().unwrap().is_empty());
}

#[test]
fn an_endless_program_times_out() {
    let program = Program::new("do\n  call sleep(1)\nend do\nend\n").timeout(Duration::from_millis(100));
    assert_eq!(program.emulate().status, Status::TimedOut);
}

#[test]
fn the_compiler_command_can_be_replaced() {
    let program = Program::from_files([("main.F90", "print *, ANSWER\nend\n")]);
    program.env("OMPBUILD_FLANG", "env flang -DANSWER=42").emulate().assert_prints("42");
}

#[test]
fn every_host_compiler_runs_a_kernel() {
    for host in [Host::GfortranOpenMp, Host::FlangOpenMp, Host::FlangSerial] {
        squares().run_on_host(host).assert_prints(SUM_OF_SQUARES);
    }
    assert!(Program::new("not Fortran\n").compile_on_host(Host::GfortranOpenMp).is_err());
}

#[test]
fn math_functions_link_for_gfx942() {
    let kernels = squares().resources("gfx942").unwrap();
    assert!(matches!(&kernels[..], [kernel] if kernel.fits_in_registers()), "{kernels:?}");
}

#[test]
fn stock_flux_kernels_keep_their_privates_in_scratch() {
    let kernels = Program::from_files(corpus_files("kernels")).link_option().resources("gfx90a").unwrap();
    let scratch = |name| kernels.iter().find(|found| found.kernel.contains(name)).unwrap().scratch;
    assert_eq!(["flux8", "flux16", "flux24"].map(scratch), [Some(504), Some(760), Some(1016)]);
}
