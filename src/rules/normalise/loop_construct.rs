//! Cures `loop` under `teams`: flang may run it on one thread a team, or all of it in every team.

use crate::codegen::{Dispatch, Order, remove_clause, rename};
use crate::edit::Fix;
use crate::kernel::Nest;
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::cure::fault;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Node, Region};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "loop-construct",
    summary: "Spells out a `loop` under `teams` where flang would share it badly",
    profile: Profile::Source,
    phase: Phase::Normalise,
    defects: &[Defect::LoopUnderTeams],
    doc: include_str!("loop_construct.md"),
    unmet: Status::Declined,
    checks: &[Check::Region(check), Check::Region(keep_last_index)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let binds_to_teams =
        region.directive.innermost() == Leaf::Loop && Nest::workers_of(region).is_ok_and(|workers| workers.teams);
    if !binds_to_teams || region.target().is_none() {
        return Ok(());
    }
    let is_all_of_teams = region.has(Leaf::Teams) || region.wrapper().is_some();
    spell_out(cx, region, is_all_of_teams).or_else(|why| {
        cx.remark(region.node, if is_all_of_teams { Status::Declined } else { Status::Error }, why);
        Ok(())
    })
}

fn spell_out(cx: &Context, region: Region, is_all_of_teams: bool) -> Proof<()> {
    let nest = Nest::of(region)?;
    let holds = |leaf| region.nested().chain(region.called_regions()).any(|inner| inner.has(leaf));
    let uses_threads = holds(Leaf::Parallel) || holds(Leaf::Loop);
    // With calls, flang takes the loop for a `distribute`; without, a `parallel` in it would be nested.
    let needs_cure = holds(Leaf::Parallel) && (!nest.calls_procedures() || fault(region).is_some());
    if is_all_of_teams && !needs_cure {
        if !nest.calls_procedures() {
            return Ok(());
        }
        require!(!uses_threads, "the loop or a procedure that it calls uses the threads itself");
    }
    // The reduction of a separate `loop` covers all teams; that of a `distribute parallel do` would not.
    if !region.has(Leaf::Teams) && region.has_clause(ClauseKind::Reduction) {
        return cx.propose(
            region.node,
            Dispatch::new(cx, &nest)?.plan(Fix::new("dispatched the `loop` by hand"), &Order::Any)?,
        );
    }
    let spelled = if uses_threads { "distribute" } else { "distribute parallel do" };
    let mut fix = Fix::new(reason!("replaced `loop` with `{spelled}`"));
    rename(&mut fix, region, |name| format!("{}{spelled}", &name[..name.len() - "loop".len()]))?;
    region.directive.clauses_of(ClauseKind::Bind).for_each(|clause| remove_clause(&mut fix, region.node, clause));
    cx.propose(region.node, fix)
}

/// flang loses the value that `loop` leaves in its index. Directly under a bare `target`, one thread runs it anyway.
fn keep_last_index(cx: &Context, region: Region) -> Proof<()> {
    let is_bare = region.directive.leaves == [Leaf::Loop] && region.directive.clauses.is_empty();
    let kernel = region.parent().filter(|parent| is_bare && parent.directive.leaves == [Leaf::Target]);
    let Some((kernel, own)) = kernel.zip(region.do_loop.and_then(|id| region.node.at(id).as_loop())) else {
        return Ok(());
    };
    let mut later = region.node.span_of(region.last + 1..kernel.last);
    let is_other_loop = |node: Node| node.enclosing_loops().any(|other| other.index() == own.index());
    if !later.any(|node| node.reads(own.index()) && !is_other_loop(node)) {
        return Ok(());
    }
    region.shared_end()?;
    let mut fix = Fix::new(reason!("dropped `loop`, so that `{}` keeps its last value", own.index()));
    region.directive_and_end().for_each(|directive| _ = fix.delete(directive));
    cx.propose(region.node, fix)
}
