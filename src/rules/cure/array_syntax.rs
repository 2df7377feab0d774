//! Turns array syntax into loops wherever flang would call the runtime or use the heap for it.

use crate::analysis::{Need, Survey};
use crate::codegen::{Scalariser, is_out_of_reach, place};
use crate::edit::Fix;
use crate::message::{Proof, reason, require};
use crate::omp::Leaf;
use crate::rules::context::Context;
use crate::rules::lint::report;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Node;
use crate::syntax::{Construct, Head, Stmt};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "array-syntax",
    summary: "Turns array assignments, intrinsics and arguments into loops that need neither the runtime nor the heap",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::NoRuntime, Defect::HeapTemporaries],
    doc: include_str!("array_syntax.md"),
    unmet: Status::Declined,
    checks: &[Check::Statement(check)],
};

fn check(cx: &Context, node: Node) -> Proof<()> {
    let is_case = node.head() == Head::Branch && !node.first_word().starts_with("else");
    if is_case || matches!(node.head(), Head::Specification | Head::End(_)) {
        return Ok(());
    }
    let least = if cx.is_build() { Need::Unoptimised } else { Need::Heap };
    let (whole, action) = (node.syntax(), node.syntax().action());
    let parts = [(whole, false), (action, true)].into_iter().take(if std::ptr::eq(whole, action) { 1 } else { 2 });
    for (statement, in_action) in parts {
        let survey = Survey::new(node, statement);
        if survey.need < least || is_out_of_reach(node) {
            continue;
        }
        match lower(cx, node, statement, in_action, &survey).and_then(|fix| cx.propose(node, fix)) {
            Ok(()) => break,
            Err(why) if survey.need == Need::Unoptimised => cx.remark(node, Status::Declined, why),
            Err(why) => report(cx, node, survey.need, &survey.culprit, reason!("it was not rewritten, as {}", why)),
        }
    }
    Ok(())
}

fn lower<'a>(cx: &Context, node: Node<'a>, statement: &'a Stmt, in_action: bool, survey: &Survey) -> Proof<Fix> {
    if node.opens(Construct::Where) || node.opens(Construct::Forall) {
        node.require_understood(node.id..node.last().id + 1)?;
    }
    let mut code = Scalariser::new(cx, node);
    let rest = code.statement(statement)?;
    require!(!code.is_empty(), "no part of it can become a loop");
    // One statement in one thread does not exhaust the heap, but its temporary could overflow the stack.
    let runs_once = node.parent() == node.enclosing_regions().last().and_then(|kernel| kernel.node.parent())
        && node
            .enclosing_regions()
            .all(|region| matches!(region.directive.leaves[..], [Leaf::Target | Leaf::TargetData]));
    let is_curable = survey.need >= Need::MaybeRuntime || (survey.need == Need::Heap && !runs_once);
    require!(is_curable || !code.has_run_time_size, "it needs a temporary of run-time size");
    let stack = if code.has_run_time_size { ", with a temporary of run-time size" } else { "" };
    place(cx, &code, rest, in_action, format!("lowered {}{stack}", survey.culprit))
}
