//! Cures `collapse` over nests that OpenMP 5 allows and flang rejects.

use crate::edit::Fix;
use crate::kernel::Loop;
use crate::message::{Proof, reason};
use crate::omp::ClauseKind;
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Node, Region};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "collapse",
    summary: "Collapses only the loops that are perfectly nested and rectangular",
    profile: Profile::Source,
    phase: Phase::Normalise,
    defects: &[Defect::IrregularCollapse],
    doc: include_str!("collapse.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let clause = region
        .directive
        .clause(ClauseKind::Collapse)
        .filter(|_| region.is_on_device() && region.require_bound().is_ok());
    let Some((depth_text, first)) = clause.and_then(|clause| clause.arguments.as_ref()).zip(region.do_loop) else {
        return Ok(());
    };
    let Some(depth) = region.constant(ClauseKind::Collapse) else { return Ok(()) };
    let mut indices: Vec<&str> = Vec::new();
    let mut next = Some(region.node.at(first));
    while let Some(header) = next.filter(|_| (indices.len() as i64) < depth) {
        let Some(this) = header.as_loop() else { return Ok(()) };
        if indices.iter().any(|index| this.bounds_mention(index)) {
            break;
        }
        indices.push(this.index());
        next = this.sole_content();
    }
    let outermost = region.node.at(first);
    let is_certain = outermost.inside().all(|node| !node.hidden && node.arm == outermost.arm);
    if indices.len() as i64 >= depth || !is_certain || (outermost.as_loop().map_or(0, Loop::depth) as i64) < depth {
        return Ok(());
    }
    let fixes_order = [ClauseKind::Ordered, ClauseKind::Linear, ClauseKind::Schedule, ClauseKind::DistSchedule]
        .into_iter()
        .find(|&clause| region.has_clause(clause));
    let is_shown = || region.node.first_reaching(region.contents(), Node::asks_for_ids).is_some();
    if let Some(clause) =
        fixes_order.filter(|clause| matches!(clause, ClauseKind::Ordered | ClauseKind::Linear) || is_shown())
    {
        return Err(reason!(fault: "flang cannot collapse this nest, and `{clause}` depends on the collapse"));
    }
    let mut fix = Fix::new(reason!("collapsed {} of the {depth} loops", indices.len()));
    fix.splice(region.node, depth_text.span(), indices.len().to_string()).claim(region.ids());
    cx.propose(region.node, fix)
}
