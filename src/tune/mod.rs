//! Builds a program in several ways, times its kernels, and keeps the fastest way for each.

pub mod builds;
pub mod candidate;
pub mod compare;

mod group;
pub mod json;
pub mod profile;
pub mod runs;
mod shell;
pub mod site;
pub mod trial;

pub mod winners;

use std::fmt::Display;

use crate::output::text::BOLD;

/// Says on standard error what a long job is doing.
pub fn progress(verb: &str, what: impl Display) {
    anstream::eprintln!("{BOLD}{verb:>9}{BOLD:#} {}", what.to_string().trim_end());
}
