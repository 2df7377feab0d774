//! Cures a worksharing loop whose `parallel` is inside another, of which flang runs only a part.

use crate::codegen::serialise;
use crate::edit::Fix;
use crate::kernel::Nest;
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "nested-parallel",
    summary: "Runs every iteration of a `parallel do` that is inside another `parallel`",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::NestedParallel],
    doc: include_str!("nested_parallel.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check_written), Check::Region(check_called)],
};

const FAULT: &str = "flang drops iterations of a loop whose `parallel` is inside another";

/// The number of `parallel` constructs in a loop's kernel or procedure that are around it.
fn levels(region: Region) -> usize {
    let start = region.target().map_or(0, |target| target.at);
    let around = region.and_ancestors().take_while(|outer| outer.at >= start);
    if region.has(Leaf::Do) { around.filter(|outer| outer.has(Leaf::Parallel)).count() } else { 0 }
}

fn check_written(cx: &Context, region: Region) -> Proof<()> {
    if levels(region) < 2 || !region.is_on_device() {
        return Ok(());
    }
    let cure = || {
        require!(region.has(Leaf::Parallel), "write it as `parallel do`, or remove the inner `parallel`");
        require!(!region.has_clause(ClauseKind::Ordered), "the loop is ordered");
        require!(Nest::of(region)?.asks_for_ids().is_none(), "the loop asks for thread numbers");
        cx.propose(
            region.node,
            serialise(cx, region, &[], Fix::new(reason!("ran the inner loop on one thread, since {FAULT}")))?,
        )
    };
    cure().map_err(|why| reason!(fault: "{FAULT}: {}", why))
}

/// The procedure may also be called outside any `parallel`, or may never reach its loop.
fn check_called(cx: &Context, outer: Region) -> Proof<()> {
    if !cx.is_follow_up
        && outer.has(Leaf::Parallel)
        && outer.is_on_device()
        && let Some(inner) = outer.called_regions().find(|&inner| levels(inner) > 0)
        && let Some(name) = inner.node.unit().unit_name()
    {
        cx.warn_now(outer.node, reason!("{FAULT}; call a version of `{name}` that has no `parallel`"));
    }
    Ok(())
}
