//! Cures a `distribute` loop that holds `parallel` regions: flang skips those, or runs the rest on every thread.

use itertools::Itertools;

use super::team_code::{Fault, race};
use crate::codegen::{Dispatch, Order};
use crate::kernel::Nest;
use crate::message::Proof;
use crate::omp::Leaf;
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "distribute-parallel",
    summary: "Makes the `parallel` regions in a `distribute` loop run, and the code between them run once",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::ParallelInDistribute, Defect::TeamCodeOnAllThreads],
    doc: include_str!("distribute_parallel.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let is_candidate = region.has(Leaf::Distribute) && !region.has(Leaf::Parallel) && region.target().is_some();
    if let Some(fault) = is_candidate.then(|| fault(region)).flatten() {
        fault.cure(cx, region, "shared the iterations among the teams by hand", |fix| {
            cx.propose(region.node, Dispatch::new(cx, &Nest::of(region)?)?.plan(fix, &Order::Any)?)
        });
    }
    Ok(())
}

/// What goes wrong when flang shares this loop among teams alone.
pub fn fault(region: Region<'_>) -> Option<Fault<'_>> {
    let skips = |is_certain| Fault::new("flang skips the `parallel` regions of this kernel", is_certain);
    let parallels: Vec<_> = region.nested().filter(|inner| inner.has(Leaf::Parallel)).collect();
    if parallels.is_empty() {
        let is_with_it = |other: &Region| !region.node.source().arms.excludes(region.node.arm, other.node.arm);
        if region
            .target()?
            .nested()
            .filter(is_with_it)
            .any(|other| other.has(Leaf::Parallel) && other.do_loop != region.do_loop)
        {
            return Some(skips(true));
        }
        return region.called_regions().any(|inner| inner.has(Leaf::Parallel)).then(|| skips(false));
    }
    if !starts_all_threads(region, &parallels) {
        return Some(skips(true));
    }
    race(region)
}

/// flang's one special case: the loop is the whole kernel, and a `parallel` is the only construct in it.
fn starts_all_threads(region: Region, parallels: &[Region]) -> bool {
    let arms = &region.node.source().arms;
    let is_beside = |(one, other): (Region, &Region)| {
        (one.last < other.at || other.last < one.at) && !arms.excludes(one.node.arm, other.node.arm)
    };
    let is_outermost = |inner: &&Region| !parallels.iter().any(|outer| outer.contents().contains(&inner.at));
    region.and_wrappers().any(|outer| outer.has(Leaf::Target))
        && !region.nested().cartesian_product(parallels.iter().filter(is_outermost)).any(is_beside)
}
