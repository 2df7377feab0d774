//! Runs the rules in rounds until none has more to do.
//!
//! Each round reads the text afresh, so a rule sees what the others wrote as ordinary code. Only the
//! sites that had a fix in the last round are looked at again.

mod kernels;
mod round;
mod verify;

use std::sync::Arc;

use crate::edit::{self, Style, Written};
use crate::rules::{self, Context, Progress, Rule};
use crate::sema::{Contents, File, Node};
use crate::source::Class;
use crate::syntax::Cache;
use crate::{Finding, Index, Input, Outcome, Refusal, Settings, source};
use round::{Round, Step};

/// A chain of rules needs few, but each level of nested constructs or calls may take two.
const MAX_ROUNDS: usize = 100 + 2 * source::MAX_DEPTH;

/// Whether the bytes can hold offload code. If not, [`rewrite`] returns them as they are.
pub fn may_offload(bytes: &[u8]) -> bool {
    let has = |at: usize, word: &[u8]| bytes[at..].get(..word.len()).is_some_and(|own| own.eq_ignore_ascii_case(word));
    memchr::memchr_iter(b'$', bytes).any(|at| has(at, b"$omp"))
        || memchr::memchr2_iter(b'u', b'U', bytes).any(|at| has(at.saturating_sub(4), b"concurrent"))
}

pub fn rewrite(input: &Input, index: &Index, settings: &Settings) -> Result<Outcome, Refusal> {
    rewrite_by(rules::ALL, input, index, settings)
}

pub(crate) fn rewrite_by(
    rules: &[&'static Rule],
    input: &Input,
    index: &Index,
    settings: &Settings,
) -> Result<Outcome, Refusal> {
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
    let mut read = |text| Contents::read(&input.name, text, index.reading(&input.name, settings), &mut cache);
    let original = File::new(read(text)?.into());
    let kernels = kernels::list(Node::root(&original, index));
    let style = std::cell::LazyCell::new(|| Style::of(Node::root(&original, index)));
    let rules: Vec<_> = rules.iter().copied().filter(|rule| rule.is_chosen(settings)).collect();
    let mut findings = Vec::new();
    let mut rewritten: Option<File> = None;
    let mut progress = Progress::new(original.source.line_count());
    for number in 0.. {
        let file = rewritten.as_ref().unwrap_or(&original);
        let root = Node::root(file, index);
        let round = Round::run(&rules, &Context::new(root, settings, &kernels, &progress));
        findings.extend(round.remarks);
        if round.steps.is_empty() {
            break;
        }
        if number == MAX_ROUNDS {
            return Err(Refusal(format!("the rewrite did not settle in {MAX_ROUNDS} rounds")));
        }
        let edited = edit::apply(root, round.steps.iter().map(|step| &step.fix), &style);
        let next = file.edited(read(edited.text)?, edited.lines.iter().map(|&(line, _)| line));
        let faulty = verify::faulty_steps(&round.steps, root, Node::root(&next, index), &edited.lines);
        if !faulty.is_empty() {
            faulty.into_iter().for_each(|step| progress.bar(step.rule, step.node));
            continue;
        }
        findings.extend(round.steps.into_iter().filter_map(Step::finding));
        inherit_facts(Node::root(&next, index), root, &edited.lines);
        progress = progress.after_edits(&edited.lines);
        rewritten = Some(next);
    }

    let findings = finish_findings(findings, &original);
    let Some(file) = rewritten else {
        return Ok(Outcome { text: input.bytes.clone(), findings, kernels, input_lines: Vec::new() });
    };
    let (text, lines) = match settings.line_markers {
        true => edit::add_line_markers(Node::root(&file, index), &style),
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
    }
    findings
}

/// Spares analysing again the statements that an edit has only copied.
fn inherit_facts(root: Node, old_root: Node, lines: &[(usize, Written)]) {
    let stands_alone = |node: &Node| node.class == Class::Code && !node.read_only && !node.shares_a_line();
    let mut starting_at = vec![0; old_root.source().line_count()];
    old_root.inside().filter(stands_alone).for_each(|old| starting_at[old.lines.start] = old.id);
    for node in root.inside().filter(stands_alone) {
        let (old_line, written) = lines[node.lines.start];
        let old = old_root.at(starting_at[old_line]);
        if written != Written::Anew && Arc::ptr_eq(old.parsed(), node.parsed()) {
            node.inherit_facts(old);
        }
    }
}
