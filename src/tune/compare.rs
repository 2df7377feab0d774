//! Whether two runs gave the same answers.

use std::borrow::Cow;
use std::sync::LazyLock;

use itertools::{EitherOrBoth, Itertools};
use regex::bytes::Regex;

/// How much of a differing line a message quotes.
const QUOTED_BYTES: usize = 200;

pub struct Comparison<'a> {
    /// The relative difference that two real numbers may have.
    pub tolerance: f64,
    /// What to take out of each line first.
    pub ignored: &'a [Regex],
}

impl Comparison<'_> {
    /// Describes the first line that differs.
    pub fn difference(&self, expected: &[u8], found: &[u8]) -> Option<String> {
        let quote =
            |line: &[u8]| line.trim_ascii().iter().take(QUOTED_BYTES).copied().collect_vec().escape_ascii().to_string();
        self.lines(expected).zip_longest(self.lines(found)).find_map(|pair| match pair {
            EitherOrBoth::Both(expected, found) if self.agree(&expected, &found) => None,
            EitherOrBoth::Both(expected, found) => {
                Some(format!("`{}` in place of `{}`", quote(&found), quote(&expected)))
            }
            EitherOrBoth::Left(expected) => Some(format!("`{}` is missing", quote(&expected))),
            EitherOrBoth::Right(found) => Some(format!("`{}` is extra", quote(&found))),
        })
    }

    /// What is left of the lines to compare.
    pub fn lines<'a>(&self, text: &'a [u8]) -> impl Iterator<Item = Cow<'a, [u8]>> {
        let strip = |line: &'a [u8]| {
            self.ignored
                .iter()
                .fold(Cow::from(line), |line, pattern| pattern.replace_all(&line, b" ").into_owned().into())
        };
        text.split(|&byte| byte == b'\n').map(strip).filter(|line| !line.trim_ascii().is_empty())
    }

    fn agree(&self, a: &[u8], b: &[u8]) -> bool {
        a == b
            || tokens(a).zip_longest(tokens(b)).all(|pair| pair.both().is_some_and(|(a, b)| a == b || self.close(a, b)))
    }

    fn close(&self, a: &[u8], b: &[u8]) -> bool {
        real(a).zip(real(b)).is_some_and(|(a, b)| (a - b).abs() <= self.tolerance * a.abs().max(b.abs()))
    }
}

/// Real numbers, integers, and each other byte that is no blank.
fn tokens(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)[-+]?(?:\d+\.\d*|\.\d+)(?:[eEdD][-+]?\d+|[-+]\d{3}\b)?|\d+|\S").expect("the pattern is valid")
    });
    TOKEN.find_iter(line).map(|token| token.as_bytes())
}

/// Fortran may write an exponent with a D, or with no letter if it has three digits.
fn real(token: &[u8]) -> Option<f64> {
    let mut text = str::from_utf8(token).ok().filter(|text| text.contains('.'))?.replace(['d', 'D', 'E'], "e");
    if let Some(sign @ 1..) = text.rfind(['+', '-']).filter(|_| !text.contains('e')) {
        text.insert(sign, 'e');
    }
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(a: &str, b: &str) -> bool {
        let ignored = [Regex::new(r"took \S+").unwrap(), Regex::new("^#.*").unwrap()];
        Comparison { tolerance: 1e-9, ignored: &ignored }.difference(a.as_bytes(), b.as_bytes()).is_none()
    }

    #[test]
    fn only_rounding_spacing_and_ignored_text_may_differ() {
        assert!(same("x =  1.0000000000001D+03 took 5s\n# today\n", "x = 1000. took 70ms"));
        assert!(same("0.9999999999999-100 NaN -0.0", "0.1000000000000E-99 NaN 0.0"));
        for other in
            ["1.0 12345678901235", "NaN 12345678901234", "-1.0 12345678901234", "1.0", "1.0 1234567 8901234", ""]
        {
            assert!(!same("1.0 12345678901234", other), "{other}");
        }
        assert!(!same("1.0e999", "2.0"));
        assert!(!same("a\n", "a\nb\n"));
    }

    #[test]
    fn the_tolerance_is_relative() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..500 {
            let value = (random.f64() + 0.1) * 10f64.powi(random.i32(-200..200)) * if random.bool() { -1. } else { 1. };
            let line = |scale: f64| format!("e1={:.15e},", value * scale);
            assert!(same(&line(1.), &line(1. + 5e-10)), "{value}");
            assert!(!same(&line(1.), &line(1. + 2e-9)), "{value}");
        }
    }
}
