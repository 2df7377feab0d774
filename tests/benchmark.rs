//! Keeps `benches/run` working, and its kernels right once rewritten.

mod sandbox;

use sandbox::{Sandbox, assert_has};

#[test]
fn the_benchmark_has_the_serial_checksums_on_the_emulator() {
    let table = Sandbox::with_kernel().ok("\"$REPOSITORY\"/benches/run --offlift \"$(command -v offlift)\" check");
    assert_has(&table, "| flux8 | right | right | right | right |");
    assert_has(&table, "| scan | wrong | wrong | right |");
}

#[test]
fn the_model_mode_gives_each_build_a_row() {
    let table = Sandbox::with_kernel()
        .ok("\"$REPOSITORY\"/benches/run --offlift \"$(command -v offlift)\" model --kernel tiny");
    let copies =
        |build: &str| table.lines().find(|row| row.starts_with(&format!("| tiny | {build} |")))?.rsplit('|').nth(1);
    assert_eq!([copies("stock+option"), copies("offlift")], [Some(" 3 "), Some(" 0 ")], "{table}");
}
