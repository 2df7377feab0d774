//! Findings and failures for a terminal.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use offlift::Status;

use super::{Located, located};
use crate::project::Batch;

pub const BOLD: Style = Style::new().bold();
const RULE: Style = AnsiColor::Cyan.on_default();
const ERROR: Style = AnsiColor::BrightRed.on_default().bold();

pub fn failure(error: &anyhow::Error) {
    anstream::eprintln!("{ERROR}error{ERROR:#}: {}", format!("{error:#}").trim_end());
}

/// Lists the rewrites on standard output, one a line.
pub fn rewrites(batch: &Batch) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    let mut applied = located(batch).filter(|found| found.finding.status == Status::Applied);
    applied.try_for_each(|found| writeln!(out, "{}", one_line(&found, "")))
}

/// Prints a declined rewrite as one line, and a warning or an error with its source line.
pub(super) fn diagnostic(found: &Located) {
    let level = match found.finding.status {
        Status::Error => Level::ERROR,
        Status::Warning => Level::WARNING,
        Status::Applied | Status::Declined => return anstream::eprintln!("{}", one_line(found, "declined: ")),
    };
    let mut lines = found.source.input.bytes.split(|&byte| byte == b'\n');
    let line = lines.nth(found.finding.lines.start().saturating_sub(1)).unwrap_or_default();
    let line = String::from_utf8_lossy(line.trim_ascii_end());
    let code = line.len() - line.trim_start().len()..line.len();
    let snippet =
        Snippet::source(&*line).line_start(found.line).path(found.file).annotation(AnnotationKind::Primary.span(code));
    let report = Group::with_title(level.primary_title(&found.finding.message).id(found.finding.rule)).element(snippet);
    anstream::eprintln!("{}\n", Renderer::styled().render(&[report]));
}

fn one_line(Located { file, line, finding, .. }: &Located, prefix: &str) -> String {
    format!("{BOLD}{file}:{line}:{BOLD:#} {RULE}{}{RULE:#}: {prefix}{}", finding.rule, finding.message)
}
