//! Cures variables that threads should share, but of which flang gives each its own.

use itertools::Itertools;

use crate::analysis::{Cause, OwnCopy, is_passed_by_value};
use crate::codegen::{HostCopies, rename, serialise};
use crate::edit::Fix;
use crate::kernel::Nest;
use crate::message::{Proof, listed, reason};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Node, Region};
use crate::syntax::{Fragment, Stmt};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "shared-local",
    summary: "Makes a nested `parallel` share the kernel's own variables",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::UnsharedLocals],
    doc: include_str!("shared_local.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check_team_variables), Check::Region(check_values)],
};

/// A `parallel` that writes a variable of its team: one that is local or private further out.
fn check_team_variables(cx: &Context, region: Region) -> Proof<()> {
    if !region.has(Leaf::Parallel) || region.has(Leaf::Target) || !region.is_on_device() || !region.is_bound {
        return Ok(());
    }
    let Some(name) = written_team_variable(region) else { return Ok(()) };
    let why = format!("flang gives each thread its own `{name}`, which they should share");
    let nest = Some(region)
        .filter(|region| region.has(Leaf::Do) || region.has(Leaf::Loop))
        .filter(|region| !region.has(Leaf::Distribute));
    let nest = nest.map(Nest::of).transpose()?.filter(|nest| nest.asks_for_ids().is_none());
    if nest.is_none() {
        return super::team_buffer::propose(cx, region, &name).map_err(|obstacle| {
            reason!(fault: "{why}, and {}; make it an array with an element for each team, and map that", obstacle)
        });
    }
    let mut fix = Fix::new(reason!("ran the inner loop on one thread, since {why}"));
    if let Some(outer) = region.parent().filter(|&outer| can_use_threads(outer, region)) {
        rename(&mut fix, outer, |name| format!("{name} parallel do"))?;
    }
    cx.propose(region.node, serialise(cx, region, &[], fix)?)
}

fn written_team_variable(region: Region) -> Option<Fragment> {
    let writes = region
        .node
        .span_of(region.contents())
        .flat_map(|node| node.effects().writes().map(move |access| (node, access.name)));
    let mut shared = writes
        .unique_by(|(node, name)| {
            (node.scope().id, node.enclosing_regions().next().map(|inner| inner.at), name.lower())
        })
        .filter(|(node, name)| {
            !region.is_private_at(*node, name)
                && belongs_to_team(region, name)
                && is_read_outside(region, name)
                && node.lookup(name.lower()) == region.node.lookup(name.lower())
        });
    let results = [ClauseKind::Reduction, ClauseKind::Lastprivate]
        .into_iter()
        .flat_map(|clause| region.directive.items(clause).into_iter().map(move |item| (clause, item)));
    let mut results = results.filter_map(|(clause, item)| {
        let name = item.base();
        let variable = region.node.variable(&name).ok().filter(|_| belongs_to_team(region, &name))?;
        (clause == ClauseKind::Lastprivate || variable.rank() != Ok(0) || is_needed_by_threads(region, &name))
            .then_some(name)
    });
    shared.next().map(|(_, name)| name.clone()).or_else(|| results.next())
}

/// Only the first thread gets a reduction's result. That is enough until it, or a value made from it, reaches
/// another `parallel`, or steers the team's code, which all threads run in step.
fn is_needed_by_threads(region: Region, result: &Fragment) -> bool {
    let (at, unit) = (region.node, region.node.unit());
    let outer = region.parent().map_or(unit.id..unit.last().id, Region::contents);
    let others = at.regions_in(outer.clone()).filter(|other| other.at != region.at && other.has(Leaf::Parallel));
    let mut carriers = vec![result.clone()];
    let mut next = 0;
    while let Some(carrier) = carriers.get(next).cloned() {
        next += 1;
        let name = carrier.lower();
        let uses = |other: Region| {
            !other.has_one_thread()
                && !other.copy_of(&carrier).is_some_and(|copy| other.is_private(copy))
                && at.span_of(other.ids()).any(|node| node.mentions(name))
        };
        if others.clone().any(uses) {
            return true;
        }
        let is_sequential = |node: &Node| !others.clone().chain([region]).any(|other| other.ids().contains(&node.id));
        for node in at.span_of(outer.clone()).filter(|&node| node.reads(name)).filter(is_sequential) {
            let Stmt::Assignment { target, .. } = node.syntax() else {
                // A `parallel` that is not a loop has no cure, and the first thread's path is often enough.
                if region.has(Leaf::Do) {
                    return true;
                }
                continue;
            };
            let copy = target.base().filter(|base| belongs_to_team(region, base));
            carriers.extend(copy.filter(|copy| carriers.iter().all(|known| known.lower() != copy.lower())).cloned());
        }
    }
    false
}

/// For the outermost `parallel` of a kernel or a procedure: whether a variable is one that is local or private further out.
fn belongs_to_team(region: Region, name: &Fragment) -> bool {
    let start = region.kernel_or_unit().id;
    let is_nested = region.and_ancestors().skip(1).any(|outer| outer.at >= start && outer.has(Leaf::Parallel));
    let is_of_team = |copy: &OwnCopy| {
        copy.made_at.id >= start
            && matches!(copy.cause, Cause::Declaration | Cause::Clause(ClauseKind::Private | ClauseKind::Firstprivate))
    };
    !is_nested
        && region.node.copies(name).iter().any(is_of_team)
        && region.node.variable(name).is_ok_and(|variable| !variable.has(Attributes::POINTER))
}

/// A scalar whose value nothing else reads is a temporary that lacks its `private`.
fn is_read_outside(region: Region, name: &Fragment) -> bool {
    let start = region.kernel_or_unit().id;
    let end = region.target().map_or(region.node.unit().last().id, |target| target.last);
    let mut outside = region.node.span_of(start + 1..region.at).chain(region.node.span_of(region.last + 1..end));
    let reads_it = |node: Node| {
        let has_own_copy =
            |other: Region| other.has(Leaf::Parallel) && other.directive.lists(ClauseKind::Private, name.lower());
        node.reads(name.lower())
            && node.lookup(name.lower()) == region.node.lookup(name.lower())
            && !node.enclosing_regions().any(has_own_copy)
    };
    region.node.variable(name).is_ok_and(|variable| variable.rank() != Ok(0)) || outside.any(reads_it)
}

/// Whether a `distribute` loop whose last `parallel` goes can give its iterations to threads instead.
fn can_use_threads(outer: Region, inner: Region) -> bool {
    outer.directive.innermost() == Leaf::Distribute
        && outer.shared_end().is_ok()
        && outer
            .nested()
            .all(|other| other.at == inner.at || matches!(other.directive.leaves[..], [Leaf::Simd | Leaf::Atomic]))
        && outer.node.first_reaching(outer.contents(), |node| may_bind_to_threads(outer, node)).is_none()
        && outer.has(Leaf::Teams)
        && ![ClauseKind::NumTeams, ClauseKind::DistSchedule, ClauseKind::If]
            .into_iter()
            .any(|clause| outer.has_clause(clause))
        && Nest::of(outer).is_ok_and(|nest| !nest.shows_its_schedule())
}

/// Whether a statement may be, or hide, an orphaned construct that new threads would share or wait in.
fn may_bind_to_threads(outer: Region, node: Node) -> bool {
    let is_inert =
        |region: Region| matches!(region.directive.leaves[..], [Leaf::Simd | Leaf::Atomic | Leaf::DeclareTarget]);
    node.has_unseen_effects() || (node.unit() != outer.node.unit() && !node.region().is_none_or(is_inert))
}

/// The scalars through which a separate `parallel` hands a result to the rest of its kernel: those of a reduction,
/// and those that it only writes. One that it also reads may be a temporary that lacks its `private`.
fn results_of(parallel: Region) -> Vec<Fragment> {
    let is_read_inside =
        |name: &Fragment| parallel.node.span_of(parallel.contents()).any(|node| node.reads(name.lower()));
    let written = parallel.shared_scalar_writes().into_iter().map(|(_, name)| name.clone());
    let reduced =
        parallel.directive.items(ClauseKind::Reduction).into_iter().filter(|name| is_needed_by_threads(parallel, name));
    written.filter(|name| !is_read_inside(name) && is_read_outside(parallel, name)).chain(reduced).collect()
}

/// A scalar that the kernel gets by value, and that its threads update in turn or leave a result in.
fn check_values(cx: &Context, target: Region) -> Proof<()> {
    let is_exclusive = |region: Region| matches!(region.directive.leaves[..], [only] if only.is_exclusive());
    if !target.has(Leaf::Target) || target.nested().next().is_none() {
        return Ok(());
    }
    let regions = [target].into_iter().chain(target.nested());
    let parallels = regions.clone().filter(|region| region.has(Leaf::Parallel));
    let writes = parallels.clone().flat_map(|parallel| {
        let exclusive = parallel.nested().filter(move |&inner| is_exclusive(inner));
        exclusive.flat_map(|inner| inner.written_values().into_iter().map(move |name| (inner.node, name.clone())))
    });
    // Among teams, such a scalar would be a race that each team's having its own copy happens to hide.
    let is_one_team = !target.has(Leaf::Parallel) && !regions.clone().any(|region| region.has(Leaf::Teams));
    let results = parallels
        .filter(|_| is_one_team)
        .flat_map(|parallel| results_of(parallel).into_iter().map(move |name| (parallel.node, name)));
    let is_value = |name: &Fragment| {
        let is_private = regions.clone().any(|region| {
            region.directive.lists_in(&[ClauseKind::Private, ClauseKind::Firstprivate], name.lower())
                || (region.directive.lists(ClauseKind::Reduction, name.lower()) && !is_one_team)
        });
        !is_private && target.node.variable(name).is_ok_and(|variable| is_passed_by_value(target, &variable))
    };
    let names: Vec<_> = writes
        .chain(results)
        .filter(|(node, name)| node.variable(name).ok() == target.node.variable(name).ok())
        .map(|(_, name)| name)
        .unique_by(Fragment::compact)
        .filter(is_value)
        .collect();
    if names.is_empty() {
        return Ok(());
    }
    let (mut host, prefix) = (HostCopies::default(), cx.prefix(target.ids()));
    names.iter().try_for_each(|name| host.copy(cx, target, name, &prefix, true))?;
    cx.propose(
        target.node,
        host.around(target, Fix::new(reason!("gave the threads one copy of {} to share", listed(names))))?,
    )
}
