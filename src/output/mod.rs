//! What offlift prints, for people and for programs.

pub mod depfile;
mod machine;
pub mod patch;
pub mod summary;
pub mod text;

use std::io::{self, Write};

use anyhow::Result;
use offlift::{Finding, Status};

pub use summary::Tense;

use crate::project::{Batch, Rewritten};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    /// An array of findings
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

/// Prints the failures, and the findings in a format. As text, those that were applied are left out.
pub fn findings(batch: &Batch, format: Format, show_declined: bool) -> Result<()> {
    let shown = located(batch).filter(|found| show_declined || found.finding.status != Status::Declined);
    let document = match format {
        Format::Text => {
            let remarks = shown.filter(|found| found.finding.status != Status::Applied);
            remarks.for_each(|found| anstream::eprintln!("{}", text::diagnostic(&found)));
            String::new()
        }
        Format::Json => format!("{:#}\n", machine::json(shown)),
        Format::Sarif => format!("{:#}\n", machine::sarif(shown, &batch.failures)),
        Format::Github => shown.map(|found| machine::github(&found)).collect(),
    };
    batch.failures.iter().for_each(text::failure);
    Ok(io::stdout().write_all(document.as_bytes())?)
}

/// A finding, at the place that the user knows it by.
struct Located<'a> {
    source: &'a Rewritten,
    finding: &'a Finding,
    file: &'a str,
    line: usize,
    end_line: usize,
}

fn located(batch: &Batch) -> impl Iterator<Item = Located<'_>> {
    batch.files.iter().flat_map(|source| {
        source.outcome.findings.iter().map(move |finding| {
            let (file, line, end_line) = match &finding.origin {
                // Markers may stand between the lines, so only the first has a known place.
                Some(origin) => (&origin.file, origin.line, origin.line),
                None => (&source.input.name, *finding.lines.start(), *finding.lines.end()),
            };
            Located { source, finding, file, line, end_line }
        })
    })
}
