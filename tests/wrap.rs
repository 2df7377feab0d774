//! `wrap` and `rewrite --preprocess`, with the real flang unless a test must see the command itself.

mod sandbox;

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use sandbox::{CHECKSUM, KERNEL, MAIN, Sandbox, assert_has};

const LINK_OPTION: &str = "-Xoffload-linker -mllvm=-openmp-opt-inline-device -Xoffload-linker --lto-O3";

/// [`KERNEL`] with no `$omp` in it.
fn hidden_in_macros() -> Sandbox {
    let source = KERNEL.replace("!$omp target teams distribute parallel do private(t, u, k)", "LOOP(private(t, u, k))");
    Sandbox::new([
        (
            "src/k.F90",
            format!(
                "#include \"loop.h\"\n{}",
                source.replace("17 - k", "LAST - k").replace("  implicit none", "  include 'none.inc'")
            ),
        ),
        ("src/none.inc", "implicit none\n".into()),
        ("include/loop.h", "#define LOOP(x) !$omp target teams distribute parallel do x\n".into()),
        ("main.f90", MAIN.into()),
    ])
}

fn script(sandbox: &Sandbox, name: &str, body: &str) {
    sandbox.write(name, format!("#!/bin/bash\n{body}\n"));
    sandbox.ok(&format!("chmod +x {name}"));
}

#[test]
fn outputs_are_named_as_without_it_and_nothing_else_is_left() {
    let sandbox = Sandbox::new([("src/k.f90", KERNEL), ("src/main.f90", MAIN), ("src/c.c", "int c;")]);
    let build = |folder, prefix| {
        sandbox.ok(&format!(
            "mkdir -p {folder}/{{tmp,mod}}; cd {folder}; export TMPDIR=$PWD/tmp
            {prefix} $FLANG -J mod -c ../src/k.f90 ../src/main.f90 2>&1; find . ../src | sort"
        ))
    };
    assert_eq!(build("wrapped", "offlift wrap"), build("stock", ""));
    assert!(sandbox.has_grid_loops("wrapped/k.o") && !sandbox.has_grid_loops("stock/k.o"));
    let interface = |folder| sandbox.ok(&format!("sed -n '/^module/,$p' {folder}/mod/mixing.mod"));
    assert_eq!(interface("wrapped"), interface("stock"));
    assert_eq!(sandbox.read("src/k.f90"), KERNEL);
}

#[test]
fn objects_are_reproducible_and_kernels_keep_their_names() {
    let sandbox = Sandbox::with_kernel();
    sandbox.ok("$FLANG -c k.f90 -o stock.o
        for i in 1 2 3; do mkdir $i; offlift wrap $FLANG -g -J $i -c k.f90 -o $i.o & done; wait; cmp 1.o 2.o; cmp 1.o 3.o");
    let kernels = |object| sandbox.ok(&format!("llvm-nm-22 {object} | grep -o '__omp_offloading_\\w*' | sort -u"));
    assert_eq!(kernels("1.o"), kernels("stock.o"));
}

#[test]
fn macros_and_includes_are_expanded_and_the_answer_is_right() {
    let sandbox = hidden_in_macros();
    sandbox.write("flags.rsp", "-I include\n'-DLAST=(16 + 1)' @source.rsp");
    sandbox.write("source.rsp", "\"src/k.F90\"");
    script(&sandbox, "mpifort", "exec flang-22 \"$@\" -L.");
    sandbox.ok("offlift wrap --keep kept ./mpifort -fopenmp --offload-arch=gfx90a -nogpulib -O2 -c @flags.rsp");
    assert!(sandbox.has_grid_loops("k.o"));
    assert_has(&sandbox.read("kept/src/k.F90"), "(16+1)");
    assert_eq!(sandbox.ok("$FLANG k.o main.f90; emulate ./a.out"), CHECKSUM);
}

#[test]
fn rewrite_can_preprocess() {
    let sandbox = hidden_in_macros();
    sandbox.ok(
        "offlift rewrite --preprocess flang-22 -Iinclude -DLAST=17 src/k.F90 -o k.f90 --depfile k.d; $FLANG -c k.f90",
    );
    assert!(sandbox.has_grid_loops("k.o"));
    assert_eq!(sandbox.ok("$FLANG k.f90 main.f90; emulate ./a.out"), CHECKSUM);
    assert_has(&sandbox.read("k.d"), "/include/loop.h");
    assert_has(&sandbox.read("k.d"), "/src/none.inc");
    let unmarked = sandbox.ok("offlift rewrite --preprocess flang-22 --no-line-markers -Iinclude -DLAST=17 src/k.F90");
    assert!(!unmarked.contains('#'), "{unmarked}");
    sandbox.refuses("offlift rewrite --preprocess flang-22 src/k.F90", "loop.h");
    sandbox.refuses("offlift rewrite --preprocess no-such-flang src/k.F90", "cannot run no-such-flang");
}

#[test]
fn host_and_device_keep_their_own_macros() {
    let source =
        KERNEL.replace("      b(i) = 0\n", "#ifdef __linux__\n      b(i) = 1\n#else\n      b(i) = 0\n#endif\n");
    let sandbox = Sandbox::new([("k.F90", &*source), ("main.f90", MAIN)]);
    let build = "offlift wrap --keep kept $FLANG -O3 k.F90 main.f90";
    assert_eq!(sandbox.ok(&format!("{build}; emulate ./a.out")), CHECKSUM);
    let on_host = "offlift wrap $FLANG k.F90 main.f90; OMP_TARGET_OFFLOAD=disabled ./a.out";
    assert_eq!(sandbox.ok(on_host), "checksum 953000\n");
    sandbox.ok("offlift wrap $FLANG --offload-arch=gfx942 -nogpulib -c k.F90");
    assert!(sandbox.has_grid_loops("k.o"));
    // Without macros, both sides would quietly take the same arm.
    assert_has(&sandbox.exits(1, "$FLANG -nocpp -c kept/k.F90").stderr, "compile this file with -cpp");
}

#[test]
fn macros_are_not_expanded_twice() {
    let sandbox = Sandbox::new([("k.F90", &*format!("#undef u\n{KERNEL}")), ("main.f90", MAIN)]);
    let build = "offlift wrap --keep kept $FLANG -O3 -Du=t k.F90 main.f90";
    assert_eq!(sandbox.ok(&format!("{build}; test -f kept/k.F90; emulate ./a.out")), CHECKSUM);
}

#[test]
fn fixed_form_keeps_its_width_and_conditional_lines() {
    let indent = |line: &str| match line.trim_start().strip_prefix('!') {
        Some(directive) => format!("c{directive}\n"),
        None => format!("      {line}\n"),
    };
    let kernel: String = KERNEL.lines().map(indent).collect();
    let kernel = kernel.replace("a(i)*k", &format!("a(i)\nc$   &{:80}*k\n     & *1", ""));
    let main: String = MAIN.replace("  a = 1", &format!("{:80}a = 1", "")).lines().map(indent).collect();
    let sandbox = Sandbox::new([("k.f", kernel), ("main.f", main)]);
    let build = "offlift wrap --keep kept $FLANG -O3 -ffixed-line-length=132 k.f main.f";
    assert_eq!(sandbox.ok(&format!("{build}; test -f kept/k.f; emulate ./a.out")), CHECKSUM);
}

#[test]
fn control_comments_survive_the_preprocessor() {
    let sandbox = Sandbox::new([("k.F90", KERNEL.replace("    !$omp", "    ! offlift: skip\n    !$omp"))]);
    sandbox.ok("offlift wrap $FLANG -c k.F90; $FLANG -E k.F90 > pp.f90; offlift wrap $FLANG -c pp.f90");
    assert!(!sandbox.has_grid_loops("k.o") && !sandbox.has_grid_loops("pp.o"));
}

#[test]
fn a_generated_source_takes_the_settings_of_its_original() {
    let sandbox = Sandbox::new([("project/k.f90", KERNEL), ("project/offlift.toml", "exclude = ['k.f90']")]);
    sandbox.ok("$FLANG -E project/k.f90 > pp.f90; offlift wrap $FLANG -c pp.f90");
    assert!(!sandbox.has_grid_loops("pp.o"));
    sandbox.ok("rm project/offlift.toml; offlift wrap $FLANG -c pp.f90");
    assert!(sandbox.has_grid_loops("pp.o"));
}

#[test]
fn diagnostics_and_status_are_the_compilers() {
    let broken = KERNEL.replace("end module", "  subroutine other()\n    typo = 1\n  end subroutine\nend module");
    let sandbox = Sandbox::new([
        ("k.f90", &*broken),
        ("k.F90", &*format!("#warning mind\n{broken}")),
        ("lost.F90", "#include \"lost.h\"\n"),
    ]);
    for source in ["k.f90", "lost.F90", "missing.f90"] {
        let stock = sandbox.exits(1, &format!("$FLANG -c {source}"));
        assert_eq!(sandbox.run(&format!("offlift wrap --keep kept $FLANG -c {source}")), stock);
    }
    assert_ne!(sandbox.read("kept/k.f90"), broken);
    let messages = sandbox.exits(1, "offlift wrap $FLANG -c k.F90").stderr;
    assert_has(&messages, "./k.F90:25:");
    assert_has(&messages, "#warning mind");
}

#[test]
fn other_commands_pass_straight_through() {
    let sandbox = Sandbox::with_kernel();
    for arguments in [
        "-fopenmp -O2 k.f90",
        "--offload-arch=gfx90a k.f90",
        "-fopenmp --offload-arch=gfx90a --offload-host-only -c k.f90",
        "-fopenmp --offload-arch=gfx90a -E k.f90",
        "x --help --color never -- @k.f90",
    ] {
        assert_eq!(sandbox.ok(&format!("offlift wrap echo {arguments}")).trim_end(), arguments);
    }
    assert_eq!(sandbox.ok("offlift wrap flang-22 --version"), sandbox.ok("flang-22 --version"));
    sandbox.refuses("offlift wrap no-such-flang k.f90", "cannot run no-such-flang");
}

#[test]
fn a_device_link_gets_the_option_unless_it_is_switched_off() {
    let sandbox = Sandbox::with_kernel();
    assert_eq!(sandbox.ok("offlift flags").trim_end(), LINK_OPTION);
    let gets_it =
        |options, rest| sandbox.ok(&format!("offlift wrap {options} echo $FLANG {rest}")).contains(LINK_OPTION);
    assert!(gets_it("", "a.o") && gets_it("", "k.f90"));
    assert!(!gets_it("", "-c k.f90") && !gets_it("--no-link-option", "a.o"));
    sandbox.write("offlift.toml", "link-option = false");
    assert!(!gets_it("", "a.o"));
}

#[test]
fn a_debug_build_runs_its_parallel_regions() {
    let separate = KERNEL.replace(
        "teams distribute parallel do private(t, u, k) map(to: a) map(from: b)",
        "teams num_teams(1)\n!$omp parallel do private(t, u, k)",
    );
    let sandbox = Sandbox::new([
        ("k.f90", separate.replace("  end subroutine", "!$omp end target teams\nend subroutine")),
        ("main.f90", MAIN.into()),
    ]);
    assert_ne!(sandbox.run("$FLANG -O0 k.f90 main.f90; emulate ./a.out").stdout, CHECKSUM);
    assert_eq!(sandbox.ok("offlift wrap $FLANG -O0 k.f90 main.f90; emulate ./a.out"), CHECKSUM);
    let apart = "offlift wrap $FLANG -O0 -c k.f90 main.f90; $FLANG -O0 k.o main.o $(offlift flags); emulate ./a.out";
    assert_eq!(sandbox.ok(apart), CHECKSUM);
}

/// flang 22 writes no dependency files, so gfortran stands in for a flang that does.
#[test]
fn dependency_files_name_the_users_source() {
    let sandbox = Sandbox::new([("src/k.f90", KERNEL)]);
    script(
        &sandbox,
        "fc",
        "exec gfortran $(printf '%s\n' \"$@\" | grep -ve --offload -e -Qunused) -cpp -foffload=disable",
    );
    let depfile = |prefix| {
        sandbox.ok(&format!("{prefix} ./fc -fopenmp --offload-arch=gfx90a -MD -c src/k.f90 -o o.o; cat o.d; rm o.d"))
    };
    let words = |text: String| text.split_whitespace().map(str::to_owned).collect::<std::collections::BTreeSet<_>>();
    assert_eq!(words(depfile("offlift wrap --keep kept").replace(':', " ")), words(depfile("").replace(':', " ")));
    assert_ne!(sandbox.read("kept/src/k.f90"), KERNEL);
}

#[test]
fn signals_reach_the_compiler_and_come_back() {
    let sandbox = Sandbox::with_kernel();
    let wrap = "mkdir -p tmp; TMPDIR=tmp exec offlift wrap ./fc -fopenmp --offload-arch=gfx90a -c k.f90";
    script(&sandbox, "fc", "ls tmp; exec sleep 600");
    let mut child = sandbox.shell(wrap).stdout(Stdio::piped()).spawn().unwrap();
    let started = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_has(&started, "offlift-");
    sandbox.ok(&format!("kill -TERM {}", child.id()));
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
    assert_eq!(sandbox.ok("ls -A tmp"), "");

    script(&sandbox, "fc", "kill -KILL $$");
    assert_eq!(sandbox.shell(wrap).status().unwrap().signal(), Some(libc::SIGKILL));
    script(&sandbox, "fc", "kill -HUP $$ $PPID; exit 42");
    sandbox.exits(42, &format!("trap '' HUP; {wrap}"));
    assert_eq!(sandbox.ok("ls -A tmp"), "");
}
