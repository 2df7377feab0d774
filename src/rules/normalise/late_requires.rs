//! Cures `requires` after a device construct.

use itertools::Itertools;

use crate::codegen::{remove_clause, specify_first};
use crate::edit::Fix;
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "late-requires",
    summary: "Moves `requires` before the device constructs of its file",
    profile: Profile::Source,
    phase: Phase::Normalise,
    defects: &[Defect::LateRequires],
    doc: include_str!("late_requires.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    if !region.has(Leaf::Requires) {
        return Ok(());
    }
    let is_for_device = |earlier: &Region| {
        [Leaf::Target, Leaf::TargetData, Leaf::Transfer, Leaf::DeclareTarget].iter().any(|&leaf| earlier.has(leaf))
    };
    let at = region.node;
    let Some(first) = at.regions_in(0..region.at).find(is_for_device) else { return Ok(()) };
    let (moved, kept): (Vec<_>, Vec<_>) =
        region.directive.clauses.iter().partition(|clause| clause.kind != ClauseKind::AtomicDefaultMemOrder);
    let unit = first.node.ancestors().filter(|outer| outer.id > 0).last().unwrap_or(first.node);
    if moved.is_empty() || unit.last().id > at.id {
        return Ok(());
    }
    region.require_bound()?;
    require!(unit.is_compiled_with(at), "it is under a preprocessor condition of its own");
    let mut fix = Fix::new(reason!("moved `requires` to line {}", unit.line()));
    specify_first(&mut fix, unit, format!("!$omp requires {}", moved.iter().map(|clause| &clause.text).join(" ")));
    match kept.is_empty() {
        true => _ = fix.delete(at),
        false => moved.iter().for_each(|clause| remove_clause(&mut fix, at, clause)),
    }
    cx.propose(at, fix)
}
