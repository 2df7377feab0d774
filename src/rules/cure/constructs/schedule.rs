//! Cures the static schedules that flang ignores.

use crate::codegen::{Dispatch, Order};
use crate::edit::Fix;
use crate::kernel::Nest;
use crate::message::Proof;
use crate::omp::ClauseKind;
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "schedule",
    summary: "Keeps to a static `schedule` or `dist_schedule` where the program can tell",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::IgnoredSchedule],
    doc: include_str!("schedule.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let is_scheduled = region.has_clause(ClauseKind::Schedule) || region.has_clause(ClauseKind::DistSchedule);
    if !is_scheduled || region.has_clause(ClauseKind::Ordered) || !region.is_on_device() {
        return Ok(());
    }
    // Hardly any program can tell, so a loop that is not understood is no error.
    let Ok(nest) = Nest::of(region).inspect_err(|why| cx.remark(region.node, Status::Declined, why.clone())) else {
        return Ok(());
    };
    if nest.demanded_schedule()?.is_none() {
        return Ok(());
    }
    cx.propose(
        region.node,
        Dispatch::new(cx, &nest)?.plan(Fix::new("dispatched the iterations as the schedule says"), &Order::Any)?,
    )
}
