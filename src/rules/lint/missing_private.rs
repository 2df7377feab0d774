//! Finds scalars that are missing from `private`.

use itertools::Itertools;

use crate::message::{Proof, reason};
use crate::omp::Leaf;
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Node, Region};
use crate::{Profile, Status};

pub static RULE: Rule = Rule {
    name: "missing-private",
    summary: "Warns of a scalar that a parallel loop uses as a temporary, but shares",
    profile: Profile::Source,
    phase: Phase::Lint,
    defects: &[],
    doc: include_str!("missing_private.md"),
    unmet: Status::Warning,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let has_threads = region.has(Leaf::Do) || region.has(Leaf::Loop);
    if cx.is_follow_up || !has_threads || !region.is_bound || region.target().is_none() {
        return Ok(());
    }
    let is_protected = |node: Node| {
        // A construct that does not parse may give it a copy, as a DO CONCURRENT can.
        node.ancestors().any(|outer| outer.id > region.at && outer.syntax().is_opaque())
            || node.enclosing_regions().any(|inner| inner.directive.leaves[0].is_exclusive())
    };
    let writes = region.shared_scalar_writes().into_iter().filter(|(node, _)| !is_protected(*node));
    for (node, name) in writes.unique_by(|(_, name)| name.compact()) {
        // A flag that threads only ever set does no harm.
        if region.node.span_of(region.contents()).any(|user| user.reads(name.lower())) {
            cx.warn_now(
                node,
                reason!(
                    "all threads write and read the same `{name}`; add it to `private` or `reduction` at line {}",
                    region.node.line()
                ),
            );
        }
    }
    Ok(())
}
