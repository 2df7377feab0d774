//! Computes `mod` and `modulo` of reals in place, as flang calls the runtime for both.

use super::expansion::expand;
use crate::analysis::is_real_remainder;
use crate::codegen::Scalariser;
use crate::message::Proof;
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Node;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "real-modulo",
    summary: "Computes `mod` and `modulo` of reals exactly, without the runtime",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::NoRuntime],
    doc: include_str!("real_modulo.md"),
    unmet: Status::Declined,
    checks: &[Check::Statement(check)],
};

fn check(cx: &Context, node: Node) -> Proof<()> {
    if node.text().lower().contains("mod") {
        expand(cx, node, &|expr| is_real_remainder(node, expr), Scalariser::remainder);
    }
    Ok(())
}
