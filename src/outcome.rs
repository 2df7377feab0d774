//! What a rewrite returns.

use std::fmt;
use std::ops::RangeInclusive;

use serde::Serialize;

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub text: Vec<u8>,
    /// In line order.
    pub findings: Vec<Finding>,
    pub kernels: Vec<Kernel>,
    /// For each line of `text`, the input line that it stands for. Empty if nothing changed.
    pub input_lines: Vec<usize>,
}

/// One thing that a rule did, declined to do, or has to say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub rule: &'static str,
    pub status: Status,
    /// Lines of the input, counted from 1.
    pub lines: RangeInclusive<usize>,
    /// Where the input's own line markers place the first of those lines.
    pub origin: Option<Origin>,
    pub message: String,
    /// The other places that the message names.
    pub related: Vec<Origin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Applied,
    /// The code is left as it is, and is still right.
    Declined,
    /// The code is slow or suspect.
    Warning,
    /// flang is known to get this code wrong, and no rule could cure it.
    Error,
}

/// A line as the user knows it: where line markers place it, if there are any.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Origin {
    pub file: String,
    pub line: usize,
}

/// A `target` region of the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    /// Names the kernel by its procedure and its own code, so edits elsewhere do not change it.
    pub key: String,
    pub lines: RangeInclusive<usize>,
    pub origin: Option<Origin>,
}

/// Why a whole file was not read: it is binary, or past a limit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub String);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}
