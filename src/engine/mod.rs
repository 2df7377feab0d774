//! Runs the rules in rounds until none has more to do.
//!
//! Each round reads the text afresh, so a rule sees what the others wrote as ordinary code. Only the
//! sites that had a fix in the last round are looked at again.

mod kernels;
mod round;

use crate::edit::{self, Style};
use crate::rules::Progress;
use crate::sema::{File, Node};
use crate::syntax::Cache;
use crate::{Finding, Index, Input, Origin, Outcome, Refusal, Settings, source};
use round::Round;

/// A chain of rules needs few, but each level of nested constructs or calls may take two.
const MAX_ROUNDS: usize = 100 + 2 * source::MAX_DEPTH;

/// Whether the bytes can hold offload code. If not, [`rewrite`] returns them as they are.
pub fn may_offload(bytes: &[u8]) -> bool {
    memchr::memchr_iter(b'$', bytes)
        .any(|at| bytes.get(at + 1..at + 4).is_some_and(|word| word.eq_ignore_ascii_case(b"omp")))
}

pub fn rewrite(input: &Input, index: &Index, settings: &Settings) -> Result<Outcome, Refusal> {
    let text = source::decode(&input.bytes)?;
    if !may_offload(&input.bytes) {
        return Ok(Outcome { text: input.bytes.clone(), ..Outcome::default() });
    }
    if !text.contains('\n') && text.trim_end().contains('\r') {
        return Err(Refusal(
            "its lines end in carriage returns alone, which compilers do not take for line ends".into(),
        ));
    }
    let mut cache = Cache::default();
    let mut read = |text| File::new(&input.name, text, index.reading(&input.name, settings), &mut cache);
    let original = read(text)?;
    let kernels = kernels::list(Node::root(&original, index));
    let style = std::cell::LazyCell::new(|| Style::of(Node::root(&original, index)));
    let mut findings = Vec::new();
    let mut rewritten: Option<File> = None;
    let mut progress = Progress::new(original.source.line_count());
    for number in 0.. {
        let file = rewritten.as_ref().unwrap_or(&original);
        let root = Node::root(file, index);
        let round = Round::run(root, settings, &kernels, &progress);
        findings.extend(round.findings);
        if round.fixes.is_empty() {
            break;
        }
        if number == MAX_ROUNDS {
            return Err(Refusal(format!("the rewrite did not settle in {MAX_ROUNDS} rounds")));
        }
        let edited = edit::apply(root, &round.fixes, &style);
        let input_lines = edited.lines.iter().map(|&(line, _)| file.input_line(line) - 1).collect();
        progress = progress.after_edits(&edited.lines);
        let mut next = read(edited.text)?;
        next.input_lines = input_lines;
        rewritten = Some(next);
    }
    let findings = finish_findings(findings, &original);
    let Some(file) = rewritten else {
        return Ok(Outcome { text: input.bytes.clone(), findings, kernels, input_lines: Vec::new() });
    };
    let place = |line: usize| {
        let line = file.input_line(line);
        original.source.origin(line - 1).unwrap_or_else(|| Origin { file: input.name.clone(), line })
    };
    let (text, lines) = match settings.line_markers {
        true => edit::add_line_markers(Node::root(&file, index), &style, place),
        false => (file.source.text.clone(), (0..file.source.line_count()).collect()),
    };
    let input_lines = lines.into_iter().map(|line| file.input_line(line)).collect();
    Ok(Outcome { text: source::encode(&text), findings, kernels, input_lines })
}

fn finish_findings(mut findings: Vec<Finding>, original: &File) -> Vec<Finding> {
    findings.sort_by(|a, b| {
        (a.lines.start(), a.status, a.rule, &a.message).cmp(&(b.lines.start(), b.status, b.rule, &b.message))
    });
    findings.dedup_by(|a, b| (a.lines.start(), a.rule, &a.message) == (b.lines.start(), b.rule, &b.message));
    for finding in &mut findings {
        finding.origin = original.source.origin(finding.lines.start() - 1);
        if finding.origin.is_some() {
            finding.message = with_marked_lines(&finding.message, &original.source);
        }
    }
    findings
}

/// Renumbers the lines that a message names as the line markers do. `line 3 of FILE` is in another file.
fn with_marked_lines(message: &str, source: &source::Source) -> String {
    let mut pieces = message.split("line ");
    let mut marked = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        let line = piece[..piece.len() - rest.len()].parse::<usize>().ok().filter(|_| !rest.starts_with(" of "));
        marked += &match line.and_then(|line| source.origin(line.checked_sub(1)?)) {
            Some(origin) => format!("line {}{rest}", origin.line),
            None => format!("line {piece}"),
        };
    }
    marked
}
