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

/// A declined rewrite as one line, and a warning or an error with its source line.
pub(super) fn diagnostic(found: &Located) -> String {
    let level = match found.finding.status {
        Status::Error => Level::ERROR,
        Status::Warning => Level::WARNING,
        Status::Applied | Status::Declined => return one_line(found, "declined: "),
    };
    let mut lines = found.source.input.bytes.split(|&byte| byte == b'\n');
    let line = lines.nth(found.finding.lines.start().saturating_sub(1)).unwrap_or_default();
    let line = String::from_utf8_lossy(line.trim_ascii_end());
    let code = line.len() - line.trim_start().len()..line.len();
    let snippet =
        Snippet::source(&*line).line_start(found.line).path(found.file).annotation(AnnotationKind::Primary.span(code));
    let report = Group::with_title(level.primary_title(&found.finding.message).id(found.finding.rule)).element(snippet);
    Renderer::styled().render(&[report]) + "\n"
}

fn one_line(Located { file, line, finding, .. }: &Located, prefix: &str) -> String {
    format!("{BOLD}{file}:{line}:{BOLD:#} {RULE}{}{RULE:#}: {prefix}{}", finding.rule, finding.message)
}

#[test]
fn an_error_shows_its_source_line_at_its_origin_and_fails_the_run() {
    use offlift::{Finding, Origin};

    let mut file = crate::project::Rewritten::unchanged("k.f90".as_ref(), b"first\r\n  x = '\xE9'\r\n".to_vec());
    let origin = Some(Origin { file: "k.fypp".into(), line: 70 });
    let finding = Finding {
        rule: "rule",
        status: Status::Error,
        lines: 2..=2,
        origin,
        message: "why".into(),
        related: Vec::new(),
    };
    file.outcome.findings.push(finding);
    let mut batch = Batch::from_iter([Ok(file)]);
    let shown = anstream::adapter::strip_str(&diagnostic(&located(&batch).next().unwrap())).to_string();
    assert_eq!(shown, "error[rule]: why\n  --> k.fypp:70:3\n   |\n70 |   x = '\u{fffd}'\n   |   ^^^^^^^\n");
    assert!(batch.failed());
    batch.files[0].outcome.findings[0].status = Status::Warning;
    assert!(!batch.failed());
}
