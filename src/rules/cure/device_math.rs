//! Cures arithmetic for which flang calls libraries that the device lacks.

use super::expansion::expand;
use crate::codegen::{Formula, Scalariser};
use crate::message::Proof;
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Node;
use crate::syntax::Head;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "device-math",
    summary: "Computes complex division, `gamma`, the Bessel functions and others that do not link",
    profile: Profile::Build,
    phase: Phase::Cure,
    defects: &[Defect::MissingMath, Defect::NoRuntime],
    doc: include_str!("device_math.md"),
    unmet: Status::Declined,
    checks: &[Check::Statement(check)],
};

fn check(cx: &Context, node: Node) -> Proof<()> {
    if node.head() != Head::Specification && Formula::may_be_in(node) {
        expand(cx, node, &|expr| Formula::of(node, expr).is_some(), Scalariser::formula);
    }
    Ok(())
}
