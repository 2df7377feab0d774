//! Cures `private` on a `target` that is not combined.

use crate::analysis::is_passed_by_value;
use crate::codegen::{HostCopies, remove_items};
use crate::edit::Fix;
use crate::message::{Proof, listed, reason};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "target-private",
    summary: "Gives a bare `target` its `private` variables",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::PrivateOnTarget],
    doc: include_str!("target_private.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    if region.directive.leaves != [Leaf::Target] || region.directive.clause(ClauseKind::Private).is_none() {
        return Ok(());
    }
    region.require_bound()?;
    let (names, mut host, prefix) =
        (region.directive.items(ClauseKind::Private), HostCopies::default(), cx.prefix(region.ids()));
    for name in &names {
        if !is_passed_by_value(region, &region.node.variable(name)?) {
            host.copy(cx, region, name, &prefix, false)?;
        }
    }
    let mut fix = Fix::new(reason!("made {} private by hand", listed(&names)));
    remove_items(&mut fix, region, ClauseKind::Private, |_| true);
    cx.propose(region.node, host.around(region, fix)?)
}
