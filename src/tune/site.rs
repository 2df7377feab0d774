//! Ties the kernels of a built program back to the `target` regions that they came from.

use std::sync::LazyLock;

use itertools::Itertools;
use offlift::{Choice, Kernel, Settings};
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use crate::project::Rewritten;
use crate::toolchain::code_object::KernelName;
use crate::toolchain::listing;

/// A `target` region, as one build rewrote it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Site {
    pub key: String,
    /// Where the user wrote it.
    pub file: String,
    pub line: usize,
    pub choice: Choice,
    pub before: String,
    pub after: String,
    /// The names of the enclosing module and procedures, outermost first.
    scopes: Vec<String>,
    /// The [`KernelName::line`] and [`KernelName::repeat`] of each kernel that it became.
    kernels: Vec<(usize, usize)>,
}

/// A line of a text that is no marker.
struct Line<'a> {
    text: &'a [u8],
    /// The line of the engine's input that it stands for.
    input: usize,
    /// The number that the compiler gives it.
    number: usize,
}

impl Site {
    pub fn all_of(file: &Rewritten, settings: &Settings) -> Vec<Self> {
        let (input, output) = (lines(&file.input.bytes, &[]), lines(&file.outcome.text, &file.outcome.input_lines));
        let mut sites: Vec<Self> = Vec::new();
        for kernel in &file.outcome.kernels {
            let (before, after) = (within(&input, kernel), within(&output, kernel));
            let (name, line) = match &kernel.origin {
                Some(origin) => (&origin.file, origin.line),
                None => (&file.input.name, *kernel.lines.start()),
            };
            let mut site = Self {
                key: kernel.key.clone(),
                file: name.trim_start_matches("./").to_owned(),
                line,
                choice: *settings.choices.get(&kernel.key).unwrap_or(&settings.default_choice),
                before: text(before),
                after: text(after),
                scopes: scopes(kernel),
                kernels: Vec::new(),
            };
            let mut starts = after.iter().filter(|line| starts_kernel(line.text)).collect_vec();
            if starts.is_empty() {
                // The word `target` can stand on a continuation line.
                starts.extend(after.first());
            }
            for number in starts.iter().map(|line| line.number) {
                let siblings = sites.iter().rev().take_while(|other| other.scopes == site.scopes).chain([&site]);
                let repeat = siblings.flat_map(|other| &other.kernels).filter(|kernel| kernel.0 == number).count();
                site.kernels.push((number, repeat));
            }
            sites.push(site);
        }
        sites
    }

    /// The region that a kernel came from, unless none fits or several fit equally well.
    pub fn find<'a>(sites: &'a [Self], kernel: &KernelName) -> Option<&'a Self> {
        let fits = |site: &&Self| {
            site.kernels.contains(&(kernel.line, kernel.repeat))
                && kernel.scopes.last().map_or(site.scopes.len() <= 1, |name| site.scopes.last() == Some(name))
        };
        // Symbols leave out main programs, and name a separate module procedure after its interface's module.
        let shared_scopes = |site: &&Self| site.scopes.iter().filter(|name| kernel.scopes.contains(name)).count();
        let best = sites.iter().filter(fits).max_set_by_key(shared_scopes);
        best.into_iter().unique_by(|site| &site.key).exactly_one().ok()
    }

    /// Such as `src/flux.f90:18`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }
}

/// A key reads `module::procedure#hash`.
fn scopes(kernel: &Kernel) -> Vec<String> {
    kernel.key.split('#').next().unwrap_or_default().split("::").map(str::to_owned).collect()
}

/// `input_lines` is empty if the text is the input itself.
fn lines<'a>(text: &'a [u8], input_lines: &[usize]) -> Vec<Line<'a>> {
    let (mut lines, mut number) = (Vec::new(), 1);
    for (index, text) in text.split_inclusive(|&byte| byte == b'\n').enumerate() {
        if let Some((_, next)) = listing::marker(text) {
            number = next;
        } else {
            lines.push(Line { text, input: input_lines.get(index).copied().unwrap_or(index + 1), number });
            number += 1;
        }
    }
    lines
}

fn within<'a>(lines: &'a [Line<'a>], kernel: &Kernel) -> &'a [Line<'a>] {
    let inside = |line: &Line| kernel.lines.contains(&line.input);
    lines.iter().position(inside).zip(lines.iter().rposition(inside)).map_or(&[], |(first, last)| &lines[first..=last])
}

fn text(lines: &[Line]) -> String {
    lines.iter().map(|line| String::from_utf8_lossy(line.text)).collect()
}

/// Whether the line opens a `target` construct that runs code, as against one that moves data.
fn starts_kernel(line: &[u8]) -> bool {
    static TARGET: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)^(?:\s*!|[c*])\$omp[ \t0]\s*target\s*(data|enter|exit|update)?")
            .expect("the pattern is valid")
    });
    TARGET.captures(line).is_some_and(|parts| parts.get(1).is_none())
}
