//! Cures the missing barrier at the end of a worksharing loop.

use crate::codegen::into_one_arm;
use crate::edit::Fix;
use crate::kernel::Nest;
use crate::message::Proof;
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::source::Class;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "loop-barrier",
    summary: "Adds the barrier that flang omits after `!$omp do`",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::MissingBarrier],
    doc: include_str!("loop_barrier.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let shares_among_threads = match region.directive.leaves[0] {
        Leaf::Do => true,
        Leaf::Loop => Nest::workers_of(region).is_ok_and(|workers| !workers.teams),
        _ => false,
    };
    // The rule for ordered loops leaves a barrier of its own.
    if !shares_among_threads
        || region.has_clause(ClauseKind::Nowait)
        || crate::rules::cure::ordered::is_pending(cx, region)
        || !region.is_on_device()
    {
        return Ok(());
    }
    region.require_bound()?;
    let (at, arms) = (region.node, &region.node.source().arms);
    let mut following = at.span_of(region.last + 1..at.unit().last().id + 1);
    let next = following.find(|node| {
        (node.hidden || matches!(node.class, Class::Code | Class::Omp)) && !arms.excludes(at.arm, node.arm)
    });
    let ends_parallel =
        region.parent().is_some_and(|parent| parent.has(Leaf::Parallel) && next == Some(at.at(parent.last)));
    if ends_parallel
        || next.is_some_and(|next| at.implies(next) && next.region().is_some_and(|next| next.has(Leaf::Barrier)))
    {
        return Ok(());
    }
    if let Some(preparation) = into_one_arm(region)? {
        return cx.propose(at, preparation);
    }
    let mut fix = Fix::new("added the barrier at the end of the loop");
    fix.after_aligned(at.at(region.last), at, "!$omp barrier").claim(region.ids());
    cx.propose(at, fix)
}
