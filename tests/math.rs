//! Compares each of `device-math`'s formulas on the emulator with the host's library, at seeded and at awkward points.

use itertools::Itertools;
use offlift::Profile;
use support::engine::{Sources, settings};

/// Each reference of `x`, `z`, `w` and `n`, with the size against which its error counts if that is not its own.
const REAL: [(&str, &str); 11] = [
    ("gamma(x)", "0"),
    ("log_gamma(x)", "merge(1, 0, x < 0)"),
    ("hypot(x, real(z))", "0"),
    ("erfc_scaled(max(x, -9.0_@))", "0"),
    ("bessel_j0(x)", "1/sqrt(1 + abs(x))"),
    ("bessel_j1(x)", "min(abs(x), 1/sqrt(1 + abs(x)))"),
    ("bessel_jn(n, x)", "merge(1/sqrt(abs(x)), 0.0_@, abs(x) > n)"),
    ("bessel_y0(abs(x))", "1/sqrt(1 + abs(x))"),
    ("bessel_y1(abs(x))", "1/sqrt(1 + abs(x))"),
    ("bessel_yn(n, abs(x))", "1/sqrt(1 + abs(x))"),
    ("z/w + x/w + z/x", "abs(z/w) + abs(x/w) + abs(z/x)"),
];
const COMPLEX: [&str; 8] = ["sinh", "cosh", "asin", "acos", "atan", "asinh", "acosh", "atanh"];
const EXACT: [&str; 8] = [
    "exponent(x)",
    "fraction(x)",
    "scale(x, n - 20)",
    "set_exponent(x, n)",
    "spacing(x)",
    "rrspacing(x)",
    "nearest(x, 1.0)",
    "nearest(x, -1.0)",
];

fn program(kind: u8, tolerance: &str, seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let awkward = [1.0, 2.0, 5.0, 0.5, -0.5, 1.000001, 1.999999, 1e-12, 24.9, 25.1, 16.0, -17.25, 33.0, 0.25];
    let random = (0..50).map(|_| (2.0 * rng.f64() - 1.0) * [1.0, 4.0, 30.0][rng.usize(..3)]);
    let points = awkward.into_iter().chain(random).map(|x: f64| format!("{x:e}_@")).join(", &\n");
    let cases = (REAL.iter().map(|&(call, size)| (call.to_owned(), size, tolerance)))
        .chain(COMPLEX.map(|name| (format!("{name}(z)"), "0", tolerance)))
        .chain(EXACT.map(|call| (call.to_owned(), "0", "0")))
        .collect_vec();
    let inputs = "x = xs(i)\nz = cmplx(x, xs(65 - i), @)\nw = cmplx(xs(65 - i), 3*x, @)\nn = mod(7*i, 12)";
    let on_device = (1..).zip(&cases).map(|(k, (call, ..))| format!("got({k}, i) = {call}")).join("\n");
    let on_host = (1..).zip(&cases).map(|(k, (call, size, tolerance))| {
        format!("want = {call}\nif (.not. (got({k}, i) == want .or. abs(got({k}, i) - want) <= {tolerance}*(abs(want) + {size}))) &\nprint *, '{call}', x, n, got({k}, i), want")
    });
    let text = format!(
        "real(@) :: x, xs(64)\ncomplex(@) :: z, w, want, got({}, 64)\ninteger :: i, n\nxs = [{points}]\n\
         !$omp target teams distribute parallel do private(x, z, w, n)\ndo i = 1, 64\n{inputs}\n{on_device}\nend do\n\
         do i = 1, 64\n{inputs}\n{}\nend do\nprint '(a)', 'PASS'\nend\n",
        cases.len(),
        on_host.format("\n")
    );
    text.replace('@', &kind.to_string())
}

#[test]
fn formulas_agree_with_the_hosts_library() {
    for (seed, (kind, tolerance)) in support::seeds(0..1).cartesian_product([(8, "1d-14"), (4, "1e-6")]) {
        let rewritten = Sources::one("math.f90", &program(kind, tolerance, seed)).rewrite(&settings(Profile::Build));
        rewritten.program().link_option().emulate().assert_prints("PASS");
    }
}
