//! What the caller can choose about a rewrite.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::Compiler;

/// Who will read the output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    /// Edits that a maintainer would keep, and other compilers accept.
    #[default]
    Source,
    /// Every rewrite, into a generated file that only flang reads.
    Build,
}

/// Which calls in device code get an inline directive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum InlinePolicy {
    /// Inline hot calls within a size budget, and keep cold calls out of line.
    #[default]
    Auto,
    /// Inline every call that can be inlined safely.
    Always,
    /// Add no inline directive.
    Never,
}

/// Where the compiler runs DO CONCURRENT, as its `-fdo-concurrent-to-openmp` says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum DoConcurrent {
    #[default]
    Host,
    /// Each outermost one is a kernel.
    Device,
}

/// Fortran's source form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Form {
    Free,
    Fixed,
}

/// How far the speed rules take a kernel. Cures apply to every variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Variant {
    AsWritten,
    Block,
    Grid,
    GridUnrolled,
}

/// A decision about one kernel. What is `None` is left to the rules' own policy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Choice {
    pub variant: Option<Variant>,
    /// Threads in each team of a grid loop.
    pub team_size: Option<u32>,
    pub inline: Option<InlinePolicy>,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub profile: Profile,
    pub compiler: Compiler,
    /// The only rules to run, by name; `None` runs all that the profile has.
    pub select: Option<BTreeSet<String>>,
    pub ignore: BTreeSet<String>,
    /// `None` takes the form from the file's extension.
    pub form: Option<Form>,
    /// Macros known to be defined (`Some(value)`) or undefined (`None`). Any other may be either.
    pub macros: BTreeMap<String, Option<String>>,
    /// `None` takes the standard's limit for the source form.
    pub line_length: Option<usize>,
    pub inline: InlinePolicy,
    pub do_concurrent: DoConcurrent,
    /// Point the compiler at the input's lines with `# line "file"` markers, if anything changes.
    pub line_markers: bool,
    /// Rewrite only the regions and statements that overlap these lines, counted from 1.
    pub lines: Option<RangeInclusive<usize>>,
    /// Decisions by [`Kernel::key`](crate::Kernel::key).
    pub choices: BTreeMap<String, Choice>,
    /// The decision for a kernel that has none of its own.
    pub default_choice: Choice,
}
