//! Cures reductions that the user has declared for a derived type.

use crate::message::{Proof, require};
use crate::omp::ClauseKind;
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "record-reduction",
    summary: "Carries out a `declare reduction` over a record",
    profile: Profile::Build,
    phase: Phase::Cure,
    defects: &[Defect::RecordReduction],
    doc: include_str!("record_reduction.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let Some(name) = region.reduced_record().filter(|_| region.is_on_device()) else { return Ok(()) };
    require!(
        !region
            .nested()
            .chain(region.and_ancestors().skip(1))
            .any(|other| other.is_on_device() && other.directive.lists(ClauseKind::Reduction, name.lower())),
        "two constructs reduce `{name}`; combine them"
    );
    super::by_hand(cx, region, format!("reduced `{name}` by hand"))
}
