//! Cures `sections` in device code.

use crate::codegen::serialise;
use crate::edit::Fix;
use crate::message::Proof;
use crate::omp::Leaf;
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "device-sections",
    summary: "Runs the `sections` in device code one after another",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::Sections],
    doc: include_str!("device_sections.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    if !region.has(Leaf::Sections) || !region.is_on_device() {
        return Ok(());
    }
    let mut fix = Fix::new("ran the sections in order, on one thread");
    let is_section = |inner: &Region| inner.parent == Some(region.at) && inner.has(Leaf::Section);
    region.nested().filter(is_section).for_each(|section| _ = fix.delete(section.node));
    cx.propose(region.node, serialise(cx, region, &[], fix)?)
}
