//! Cures `task` and `taskloop` in device code.

use itertools::Itertools;

use crate::analysis::{Cause, OwnCopy};
use crate::codegen::{into_one_arm, serialise};
use crate::edit::Fix;
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Node, Region};
use crate::syntax::{Fragment, Stmt};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "device-task",
    summary: "Runs tasks in device code at once",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::Tasks],
    doc: include_str!("device_task.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let innermost = region.directive.innermost();
    let only_waits = matches!(innermost, Leaf::Taskwait | Leaf::Taskgroup);
    if !(only_waits || region.has(Leaf::Task) || region.has(Leaf::Taskloop)) || !region.is_on_device() {
        return Ok(());
    }
    region.require_bound()?;
    if only_waits {
        require!(
            region.directive.clause(ClauseKind::TaskReduction).is_none(),
            fault: "flang cannot compile `task_reduction` for the device"
        );
        // On the host, a procedure may wait for its caller's tasks.
        if region.target().is_none() {
            return Ok(());
        }
        region.shared_end()?;
        let mut fix = Fix::new(reason!("dropped `{innermost}`, since every task has run by then"));
        region.directive_and_end().for_each(|directive| _ = fix.delete(directive));
        return cx.propose(region.node, fix);
    }
    if let Some(position) =
        region.directive.leaves.iter().position(|&leaf| leaf == Leaf::Taskloop).filter(|&position| position > 0)
    {
        return split_off_taskloop(cx, region, position);
    }
    let contents = region.node.span_of(region.contents());
    let written = contents.flat_map(|node| {
        node.effects()
            .accesses
            .iter()
            .filter(move |access| access.mode.writes() && !matches!(node.syntax(), Stmt::Do(_)))
            .map(move |access| (node, access.name))
    });
    let is_copied = |(node, name): &(Node, &Fragment)| {
        let is_listed = region
            .directive
            .clauses
            .iter()
            .any(|clause| clause.kind != ClauseKind::Depend && clause.lists(name.lower()));
        !is_listed
            && node.variable(name).is_ok_and(|variable| {
                !region.ids().contains(&variable.scope.id) && is_first_private(region, name, &variable)
            })
    };
    let copied: Vec<_> = written.filter(is_copied).map(|(_, name)| name.clone()).unique_by(Fragment::compact).collect();
    cx.propose(region.node, serialise(cx, region, &copied, Fix::new("ran the task where it is created"))?)
}

/// Without a clause, a task shares only what all threads of its team share, and an orphaned one no dummy argument.
fn is_first_private(task: Region, name: &Fragment, variable: &Entity) -> bool {
    if task.has_clause(ClauseKind::Default) {
        return task.directive.privatises_by_default();
    }
    let team = task.threads_start().region();
    let is_own = |copy: &OwnCopy| {
        task.is_private(*copy) || (copy.cause == Cause::Value && team.is_some_and(|team| !team.has(Leaf::Parallel)))
    };
    task.node.copies(name).first().is_some_and(is_own) || (team.is_none() && variable.has(Attributes::DUMMY))
}

/// Writes `parallel masked taskloop` as a `taskloop` inside the other constructs.
fn split_off_taskloop(cx: &Context, region: Region, position: usize) -> Proof<()> {
    let text = region.directive.name.lower();
    let (outer, inner) = text.split_at(text.find("taskloop").unwrap_or(0));
    let has_parallel = region.directive.leaves[..position].contains(&Leaf::Parallel);
    require!(
        region.directive.clause(ClauseKind::If).is_none() && region.directive.clause(ClauseKind::Default).is_none(),
        "offlift cannot share `if` or `default` among the parts of `{text}`"
    );
    let (for_outer, for_inner): (Vec<_>, Vec<_>) = region.directive.clauses.iter().partition(|clause| {
        matches!(clause.kind, ClauseKind::NumThreads | ClauseKind::ProcBind | ClauseKind::Filter | ClauseKind::Copyin)
            || (has_parallel && clause.kind == ClauseKind::Shared)
    });
    if let Some(preparation) = into_one_arm(region)? {
        return cx.propose(region.node, preparation);
    }
    let [for_outer, for_inner] =
        [for_outer, for_inner].map(|clauses| clauses.iter().map(|clause| &clause.text).join(" "));
    let mut fix = Fix::preparation();
    fix.replace(region.node, format!("!$omp {outer} {for_outer}\n!$omp {inner} {for_inner}")).claim(region.ids());
    match region.end_node() {
        Some(end) => fix.replace(end, format!("!$omp end {outer}")),
        None => fix.after_aligned(region.last_node(), region.node, format!("!$omp end {outer}")),
    };
    cx.propose(region.node, fix)
}
