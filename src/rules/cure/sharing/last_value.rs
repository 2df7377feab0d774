//! Cures `lastprivate` and `linear`.

use super::{by_hand, is_plain_scalar};
use crate::message::{Proof, listed};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "last-value",
    summary: "Carries out `lastprivate` and `linear` by hand",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::LastValue],
    doc: include_str!("last_value.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let directive = region.directive();
    let fails_for_scalars = region.has(Leaf::Distribute) || region.has(Leaf::Loop);
    let mut names = directive.items(ClauseKind::Lastprivate);
    names.retain(|name| fails_for_scalars || !is_plain_scalar(region, name));
    if directive.leaves != [Leaf::Simd] {
        names.extend(directive.items(ClauseKind::Linear));
    }
    if names.is_empty() || region.do_loop.is_none() || !region.is_on_device() {
        return Ok(());
    }
    by_hand(cx, region, format!("gave {} the last iteration's value by hand", listed(names)))
}
