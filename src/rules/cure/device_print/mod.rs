//! Cures output statements in device code.

mod in_kernel;
mod in_procedure;

use itertools::Itertools;

use crate::codegen::{Declarations, Frame, Module};
use crate::edit::Fix;
use crate::kernel::Site;
use crate::message::{Proof, Reason, reason};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Node;
use crate::source::words::{group_len, names, split_word};
use crate::syntax::{Category, Expr, Fragment, Head, Stmt};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "device-print",
    summary: "Makes `print` and `write` in device code print, after the kernel has run",
    profile: Profile::Build,
    phase: Phase::Cure,
    defects: &[Defect::NoRuntime],
    doc: include_str!("device_print.md"),
    unmet: Status::Warning,
    checks: &[Check::Site(check)],
};

/// The most statements that one launch can print.
const CAPACITY: usize = 256;

fn check(cx: &Context, site: &Site) -> Proof<()> {
    let outputs = site.statements().filter(|node| is_output(*node) && !node.is_host_only()).collect_vec();
    let Some(&first) = outputs.first() else { return in_procedure::print_after_kernel(cx, site) };
    let Some(kernel) = site.kernel() else {
        return outputs
            .into_iter()
            .try_for_each(|output| in_procedure::note(cx, output).or_else(|why| keep_on_host(cx, output, why)));
    };
    let Err(why) = in_kernel::replay(cx, kernel, &outputs).and_then(|fix| cx.propose(first, fix)) else {
        return Ok(());
    };
    outputs.into_iter().try_for_each(|output| keep_on_host(cx, output, why.clone()))
}

fn keep_on_host(cx: &Context, output: Node, why: Reason) -> Proof<()> {
    let mut fix = Fix::preparation();
    fix.replace_action(output, on_host_or(cx, output, ""))?;
    cx.warn_always(output, reason!("this prints nothing on the device, since {}; print scalars instead", why));
    cx.propose(output, fix)
}

/// The statement for the host, and other code for the device.
fn on_host_or(cx: &Context, output: Node, on_device: &str) -> String {
    let is_host = format!("{}is_host", cx.prefix(output.id..output.id + 1));
    let otherwise = if on_device.is_empty() { String::new() } else { format!("else\n{on_device}") };
    Frame::block(Declarations::default().import(Module::OmpLib, &[(&is_host, "omp_is_initial_device")]))
        .holding(Frame::when(format!("{is_host}()")).last(otherwise).only_with_openmp())
        .around(output.action_text().spelled())
}

/// For the device: takes the next line of the buffers, if they have room.
fn take_line(count: &str, line: &str, mut locals: Declarations) -> Frame {
    Frame::block(locals.variable("integer(8)", line))
        .first(Frame::directive("atomic", "capture").around(format!("{count} = {count} + 1\n{line} = {count}")))
        .holding(Frame::when(format!("{line} <= {CAPACITY}")))
}

/// For the host: fetches the buffers if they hold anything, and goes through their lines.
fn printing(count: &str, line: &str, buffers: &str, destination: &str) -> Frame {
    let excess = format!("write (0, '(a, i0, a)') 'offlift: ', {count} - {CAPACITY}, ' more lines were not printed'");
    Frame::when(format!("{count} > 0"))
        .first(format!("!$omp target update from({buffers}) {destination}"))
        .last(format!("if ({count} > {CAPACITY}) {excess}"))
        .holding(Frame::repeat(format!("do {line} = 1, {CAPACITY}")))
        .first(format!("if ({line} > {count}) exit"))
}

/// Whether it writes to a unit, and to no variable.
fn is_output(node: Node) -> bool {
    let action = (node.head() == Head::Action && (node.mentions("print") || node.mentions("write")))
        .then(|| node.syntax().action());
    let Some(Stmt::Io(parts)) = action else { return false };
    let text = node.action_text();
    let control = parts.iter().filter(|part| part.text.span().end < text.span().start + control_length(text));
    let is_integer = |unit: &Expr| node.type_of(unit).is_ok_and(|own| own.category == Category::Integer);
    let controls = &text.lower()[..control_length(text)];
    let has_default_unit = controls.replace(' ', "").replace("unit=", "").starts_with("write(*");
    match text.base_name() {
        "print" => true,
        "write" => {
            !names(controls).any(|word| matches!(word, "iostat" | "iomsg" | "err" | "nml" | "id"))
                && (has_default_unit || control.take(1).all(|unit| is_integer(unit.value())))
        }
        _ => false,
    }
}

/// The length of `write (...)`.
fn control_length(statement: &Fragment) -> usize {
    let (text, (_, rest)) = (statement.lower(), split_word(statement.lower()));
    text.len() - rest.len() + group_len(rest).unwrap_or(0)
}
