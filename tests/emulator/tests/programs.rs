//! Runs programs that stock flang builds, and checks what the emulator makes of them.

use support::{Device, Mode, Program, Run, Status};

/// `body` runs for `i` from 1 to `n`, and the program prints the sum of `a`.
fn kernel(n: usize, clauses: &str, body: &str) -> Program {
    Program::new(format!(
        "program main
        use iso_c_binding
        integer, target :: a({n}), on_host
        integer, pointer :: p
        type(c_ptr) :: address
        integer :: i, k, t(64)
        a = 0
        on_host = 3
        address = c_loc(on_host)
        !$omp target teams distribute parallel do private(p, k, t) {clauses}
        do i = 1, {n}
          {body}
        end do
        print *, sum(a)
        end program"
    ))
}

fn count_up() -> Program {
    kernel(200_000, "", "a(i) = mod(i, 4)")
}

#[test]
fn arithmetic_agrees_with_the_host() {
    for (name, text) in [("arithmetic", include_str!("arithmetic.f90")), ("packed", include_str!("packed.f90"))] {
        for (arch, level) in [("gfx90a", "-O0"), ("gfx90a", "-O3"), ("gfx942", "-O0"), ("gfx942", "-O3")] {
            let run = Program::new(text).env("ARCH", arch).flag(level).emulate();
            assert!(run.prints("PASS"), "{name}, {arch}, {level}: {run}");
        }
    }
}

#[test]
fn the_packed_program_reaches_packed_instructions() {
    let code = Program::new(include_str!("packed.f90")).machine_code().unwrap();
    for name in ["v_pk_add_u16", "v_pk_sub_i16", "v_pk_mul_lo_u16", "v_pk_max_i16", "v_pk_min_i16", "v_pk_lshlrev_b16"]
    {
        assert!(code.contains(name), "{name}");
    }
}

#[test]
fn the_grid_follows_the_chip_and_loops_wrap() {
    let launch = |device| count_up().on(device).emulate().assert_prints("300000").launches[0].clone();
    let [full, small] = [Device::Gfx90a, Device::Small].map(launch);
    assert_eq!((full.mode, full.teams, full.threads), (Mode::Spmd, 440, 256));
    assert_eq!((small.teams, small.threads), (4, 256));
    assert!(small.model_us > 2.0 * full.model_us);
}

#[test]
fn the_same_program_gives_the_same_figures() {
    let figures =
        |run: Run| run.launches.iter().map(|one| (one.model_us, one.vector, one.hbm_bytes)).collect::<Vec<_>>();
    assert_eq!(figures(count_up().emulate()), figures(count_up().emulate()));
}

#[test]
fn stores_copies_and_scratch_are_counted() {
    let plain = &kernel(6400, "num_teams(25)", "a(i) = i").emulate().launches[0];
    assert_eq!((plain.global, plain.scratch_bytes), (100, 0));
    assert!(plain.copies >= 1 && plain.copied_bytes >= 4 * 6400, "{plain:?}");
    let indexed = kernel(6400, "", "do k = 1, 64\nt(k) = i + k\nend do\na(i) = t(1 + mod(i, 64)) - i");
    assert_eq!(indexed.emulate().assert_prints("208000").launches[0].scratch_bytes, 6400 * 65 * 4);
}

#[test]
fn device_memory_is_separate_and_starts_poisoned() {
    kernel(100, "map(to: a)", "a(i) = i").emulate().assert_prints("0");
    kernel(1, "map(from: a)", "a(i) = a(i) + 1").emulate().assert_prints(&(0xfff5_a5a6_u32 as i32).to_string());
}

#[test]
fn host_memory_faults_unless_it_is_unified() {
    let program = kernel(10, "map(to: address)", "call c_f_pointer(address, p)\na(i) = p");
    assert!(program.emulate().faulted("not device memory"));
    program.env("HSA_XNACK", "1").emulate().assert_prints("30");
}

#[test]
fn scratch_out_of_range_faults() {
    let run = kernel(64, "", "do k = 1, 64\nt(k) = i + k\nend do\na(i) = t(100*i)").emulate();
    assert!(run.faulted("scratch offset"), "{run}");
}

/// A gfx90a loses the same updates: llvm-project issue 214965.
#[test]
fn lanes_enter_a_critical_region_together() {
    let text = "n = 0\n!$omp target parallel do num_threads(256) map(n)\ndo i = 1, 256\n!$omp critical\nn = n + 1
        !$omp end critical\nend do\nprint *, n\nend";
    Program::new(text).emulate().assert_prints("4");
}

#[test]
fn a_bad_setting_is_named() {
    let run = count_up().env("EMU_UNITS", "0").emulate();
    assert!(run.faulted("EMU_UNITS") && run.status == Status::Exited(70), "{run}");
}
