//! The builds in `docs/examples`.

mod sandbox;

use sandbox::{CHECKSUM, Sandbox, assert_has};

/// Builds an example into `output`, runs it, and builds it again after no edit and after one.
fn builds(example: &str, configure: &str, build: &str, output: &str) {
    let sandbox = Sandbox::new([("offlift.toml", "")]);
    sandbox.ok("cp -r \"$REPOSITORY\"/docs/examples/* .");
    let within = |script: &str| sandbox.ok(&format!("cd {example}; {script}"));
    within(&format!("{configure}\n{build}"));
    assert_eq!(within(&format!("{output}/app")), CHECKSUM);
    assert!(sandbox.has_grid_loops(sandbox.ok("find . -name 'mixing*.o'").trim_end()));

    let compiled_after =
        |edit| within(&format!("touch stamp; sleep 0.05; {edit}; {build} >&2; find . -name '*.o' -newer stamp"));
    assert_eq!(compiled_after(":"), "");
    let compiled = compiled_after("sed -i 's/a = 1/a = 0/' ../src/main.f90");
    assert_has(&compiled, "main");
    assert!(!compiled.contains("mixing"), "{compiled}");
    assert_eq!(within(&format!("{output}/app")), "checksum 0\n");
}

fn cmake(example: &str, generator: &str) {
    let configure = format!("cmake -B build -G '{generator}' -DCMAKE_Fortran_COMPILER=flang-22");
    builds(example, &configure, "cmake --build build -j4", "build");
}

#[test]
fn make_through_wrap() {
    builds("wrap", "", "make -j4 FC='offlift wrap flang-22'", ".");
}

#[test]
fn make_with_a_prebuild_step() {
    builds("prebuild", "", "make -j4", ".");
}

#[test]
fn cmake_and_make_through_wrap() {
    cmake("wrap", "Unix Makefiles");
}

#[test]
fn cmake_and_ninja_through_wrap() {
    cmake("wrap", "Ninja");
}

#[test]
fn cmake_and_make_with_a_prebuild_step() {
    cmake("prebuild", "Unix Makefiles");
}

#[test]
fn cmake_and_ninja_with_a_prebuild_step() {
    cmake("prebuild", "Ninja");
}
