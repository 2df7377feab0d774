//! Sets each kernel of one build beside what it became in another.

pub mod html;
mod measures;
mod pairs;
pub mod table;

use serde::Serialize;

use crate::toolchain::code_object::{Kernel, Mode};
use crate::tune::site::Site;

#[derive(Serialize)]
pub struct Report<'a> {
    /// Of the JSON form.
    version: u32,
    /// By GPU, then procedure and line.
    pub kernels: Vec<Row<'a>>,
}

/// One `target` region on one GPU.
#[derive(Serialize)]
pub struct Row<'a> {
    pub arch: &'static str,
    procedure: String,
    file: Option<&'a str>,
    line: usize,
    before: Option<&'a Kernel>,
    /// A rewrite can split a region into several kernels.
    after: Vec<&'a Kernel>,
    pub regressions: Vec<Regression>,
    #[serde(skip)]
    site: Option<&'a Site>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Regression {
    Spills,
    DynamicStack,
    GenericMode,
}

impl<'a> Report<'a> {
    /// `sites` describes the sources of `after`, as far as they are known.
    pub fn new(before: &'a [Kernel], after: &'a [Kernel], sites: &'a [Site]) -> Self {
        let rows = pairs::of(before, after).into_iter().map(|(before, after)| Row::new(before, after, sites));
        Self { version: 1, kernels: rows.collect() }
    }
}

impl<'a> Row<'a> {
    fn new(before: Option<&'a Kernel>, after: Vec<&'a Kernel>, sites: &'a [Site]) -> Self {
        let first = before.or(after.first().copied()).expect("a pair has a kernel");
        let site = after.iter().find_map(|kernel| Site::find(sites, &kernel.name));
        let gains_spills = after.iter().any(|kernel| kernel.spills > before.map_or(0, |old| old.spills));
        let gains_stack =
            after.iter().any(|kernel| kernel.dynamic_stack) && !before.is_some_and(|old| old.dynamic_stack);
        // The serial part of a split region may be generic, as long as the rest is not.
        let falls_to_generic = before.is_some_and(|old| old.mode != Mode::Generic)
            && !after.is_empty()
            && after.iter().all(|kernel| kernel.mode == Mode::Generic);
        let regressions = [
            gains_spills.then_some(Regression::Spills),
            gains_stack.then_some(Regression::DynamicStack),
            falls_to_generic.then_some(Regression::GenericMode),
        ];
        Self {
            arch: first.arch,
            procedure: first.name.procedure(),
            file: site.map(|site| site.file.as_str()),
            line: site.map_or(first.name.line, |site| site.line),
            before,
            after,
            regressions: regressions.into_iter().flatten().collect(),
            site,
        }
    }

    /// Such as `src/flux.f90:18 solver::flux`, or `solver::flux:18` if the file is not known.
    pub fn title(&self) -> String {
        match self.site {
            Some(site) => format!("{} {}", site.place(), self.procedure),
            None => format!("{}:{}", self.procedure, self.line),
        }
    }
}

impl Regression {
    /// What the kernel does, to follow its name in a sentence.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Spills => "gains spills",
            Self::DynamicStack => "gains a dynamic stack",
            Self::GenericMode => "falls to generic mode",
        }
    }
}
