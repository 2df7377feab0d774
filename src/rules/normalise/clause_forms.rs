//! Cures clauses for which an equal form exists, or which are only hints.

use itertools::Itertools;

use crate::codegen::{remove_clause, wait_for};
use crate::edit::Fix;
use crate::message::{Proof, listed, reason, require};
use crate::omp::{Clause, ClauseKind, Implicitly, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::syntax::{Category, Construct, Fragment};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "clause-forms",
    summary: "Drops hints that flang lacks, and respells clauses that it rejects",
    profile: Profile::Source,
    phase: Phase::Normalise,
    defects: &[Defect::RejectedClauses, Defect::DependOnTransfer],
    doc: include_str!("clause_forms.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    if region.has(Leaf::Transfer) {
        return wait_for_dependences(cx, region);
    }
    let (mut fix, mut cured) = (Fix::preparation(), Vec::new());
    for clause in region.directive.clauses.iter().filter(|_| region.is_on_device()) {
        match clause.kind {
            ClauseKind::Allocate | ClauseKind::UsesAllocators => {
                require!(
                    clause.has_only_predefined_allocators(),
                    fault: "flang ignores or rejects `{}`, whose allocator may have traits that matter; remove the clause",
                    clause.text
                );
                remove_clause(&mut fix, region.node, clause);
            }
            ClauseKind::Order if region.has(Leaf::Distribute) || region.has(Leaf::Loop) => {
                remove_clause(&mut fix, region.node, clause)
            }
            ClauseKind::Reduction if let Some(sign) = clause.minus_sign() => {
                _ = fix.splice(region.node, sign.span(), "+")
            }
            ClauseKind::Defaultmap if rejects_wrongly(region, clause) => remove_clause(&mut fix, region.node, clause),
            ClauseKind::IsDevicePtr => {
                let is_data = |name: &&Fragment| {
                    region
                        .node
                        .variable(name)
                        .is_ok_and(|variable| variable.category().is_ok_and(|category| category != Category::Derived))
                };
                let (data, pointers): (Vec<_>, Vec<_>) = clause.items().iter().partition(is_data);
                if data.is_empty() {
                    continue;
                }
                let kept = if pointers.is_empty() {
                    String::new()
                } else {
                    format!("{}({}) ", clause.name, pointers.iter().join(", "))
                };
                fix.splice(
                    region.node,
                    clause.text.span(),
                    format!("{kept}has_device_addr({})", data.iter().join(", ")),
                );
            }
            _ => continue,
        }
        cured.push(&clause.text);
    }
    if !cured.is_empty() {
        require!(!region.node.hidden, "a macro, a template or a conditional hides part of the directive");
        fix.message = Some(reason!("dropped or respelled {}", listed(cured)));
    }
    cx.propose(region.node, fix)
}

/// flang's check for `defaultmap(none)` overlooks what a `private` clause or a BLOCK makes private.
fn rejects_wrongly(region: Region, clause: &Clause) -> bool {
    let mut maps = region.directive.default_maps();
    maps.any(|map| std::ptr::eq(map.clause, clause) && map.behaviour == Implicitly::Rejected)
        && (region.has_clause(ClauseKind::Private)
            || region.node.span_of(region.contents()).any(|node| node.opens(Construct::Block)))
}

/// flang has no `depend` on a directive that moves data. An empty task waits instead, and the move is then immediate.
fn wait_for_dependences(cx: &Context, region: Region) -> Proof<()> {
    let waiting = wait_for(region);
    if waiting.is_empty() {
        return Ok(());
    }
    region.require_bound()?;
    let mut fix = Fix::new("waited for the directive's dependences by hand");
    for clause in region
        .directive
        .clauses
        .iter()
        .filter(|clause| clause.kind == ClauseKind::Depend || clause.kind == ClauseKind::Nowait)
    {
        remove_clause(&mut fix, region.node, clause);
    }
    fix.before(region.node, waiting);
    cx.propose(region.node, fix)
}
