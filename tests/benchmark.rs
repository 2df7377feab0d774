//! Keeps `benches/run` working, and its kernels right once rewritten.

mod sandbox;

use sandbox::{Sandbox, assert_has};

#[test]
fn the_benchmark_has_the_serial_checksums_on_the_simulator() {
    let table = Sandbox::with_kernel().ok("\"$REPOSITORY\"/benches/run --offlift \"$(command -v offlift)\" simulate");
    assert_has(&table, "| flux8 | right | right | right | right |");
    assert_has(&table, "| scan | wrong | wrong | right |");
}
