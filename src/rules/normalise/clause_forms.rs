//! Cures clauses for which an equal form exists, or which are only hints.

use itertools::Itertools;

use crate::codegen::{remove_clause, wait_for};
use crate::edit::Fix;
use crate::message::{Proof, listed, reason, require};
use crate::omp::{Clause, ClauseKind, Implicitly, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Region};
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
    if region.directive.is_unroll() && region.is_on_device() {
        return drop_unroll(cx, region);
    }
    if region.directive.default_maps().count() > 1 {
        return spell_out_default_maps(cx, region);
    }
    if shares_array_among_lanes(cx, region) {
        let mut fix = Fix::new("kept the lanes of `simd` apart, which would share a private array on the host");
        for clause in region.directive.clauses_of(ClauseKind::Simdlen) {
            remove_clause(&mut fix, region.node, clause);
        }
        fix.add_clause(region.node, "safelen(1)");
        return cx.propose(region.node, fix);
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

/// The device ignores `simd`. Only the build profile cures a kernel that has no `if` to send it to the host.
fn shares_array_among_lanes(cx: &Context, region: Region) -> bool {
    let is_array = |name: &Fragment| region.node.variable(name).is_ok_and(|variable| variable.rank() != Ok(0));
    region.has(Leaf::Simd)
        && region.is_on_device()
        && !region.has_clause(ClauseKind::Safelen)
        && !region.has_clause(ClauseKind::Order)
        && !region.node.hidden
        && (cx.is_build() || region.target().is_none_or(|kernel| kernel.has_clause(ClauseKind::If)))
        && region.directive.items(ClauseKind::Private).iter().any(is_array)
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

/// flang rejects the clauses of `unroll`, and the loop does the same without it.
fn drop_unroll(cx: &Context, region: Region) -> Proof<()> {
    region.require_bound()?;
    let mut fix = Fix::new("dropped `unroll`");
    region.directive_and_end().for_each(|directive| _ = fix.delete(directive));
    cx.propose(region.node, fix)
}

/// flang allows one `defaultmap`. The variables that the others cover get clauses of their own.
fn spell_out_default_maps(cx: &Context, kernel: Region) -> Proof<()> {
    let maps = kernel.directive().default_maps().collect_vec();
    let is_valid = maps.iter().all(|map| map.category.is_some()) && maps.iter().map(|map| map.category).all_unique();
    require!(is_valid, fault: "two `defaultmap` clauses cover the same variables");
    kernel.require_bound()?;
    kernel.node.require_understood(kernel.contents())?;
    kernel.require_known_names()?;
    let mut fix = Fix::new(reason!("spelled out {}", listed(maps[1..].iter().map(|map| &map.clause.text))));
    let names = kernel.outer_names().iter().map(|outer| &outer.name);
    let variables =
        names.filter_map(|name| Some((name, kernel.node.variable(name).ok()?))).filter(|(name, variable)| {
            let is_listed = kernel.directive.lists_in(&ClauseKind::PRIVATISING, name.lower())
                || kernel
                    .directive
                    .lists_in(&[ClauseKind::Map, ClauseKind::IsDevicePtr, ClauseKind::HasDeviceAddr], name.lower());
            !is_listed
                && !kernel.has_loop_index(name.lower())
                && !variable.has(Attributes::PARAMETER)
                && variable.is_declare_target() != Some(true)
        });
    for map in &maps[1..] {
        let covered = variables
            .clone()
            .filter(|(_, variable)| map.covers(variable.default_map_category()))
            .map(|(name, _)| name)
            .join(", ");
        remove_clause(&mut fix, kernel.node, map.clause);
        match map.behaviour {
            _ if covered.is_empty() => {}
            Implicitly::Default => {}
            Implicitly::Rejected => return Err(reason!(fault: "`{}` needs a clause for `{covered}`", map.clause.text)),
            Implicitly::Firstprivate => _ = fix.add_clause(kernel.node, format!("firstprivate({covered})")),
            Implicitly::Mapped => _ = fix.add_clause(kernel.node, format!("map({}: {covered})", map.map_words)),
        }
    }
    cx.propose(kernel.node, fix)
}
