//! Cures CYCLE in the loop constructs where flang rejects it.

use crate::edit::Fix;
use crate::kernel::Nest;
use crate::message::Proof;
use crate::omp::Leaf::{Distribute, Do, Parallel, Simd, Target, Teams};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "cycle",
    summary: "Turns a CYCLE that flang rejects into an exit from a BLOCK",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::Cycle],
    doc: include_str!("cycle.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let is_accepted = matches!(
        region.directive.leaves[..],
        [Do | Simd]
            | [Parallel, Do]
            | [Parallel, Do, Simd]
            | [Distribute, Parallel, Do]
            | [Target, Teams, Distribute, ..]
    );
    let has_cycle = || region.node.span_of(region.contents()).any(|node| node.mentions("cycle"));
    if is_accepted || region.do_loop.is_none() || !region.is_on_device() || !has_cycle() {
        return Ok(());
    }
    // Whether a CYCLE belongs to the construct's own loop is not known if the nest is not understood.
    let Some(nest) = Nest::of(region).ok().filter(|nest| nest.cycles().next().is_some()) else { return Ok(()) };
    if let Some(preparation) = nest.with_end_dos()? {
        return cx.propose(region.node, preparation);
    }
    let mut fix = Fix::new("replaced CYCLE with an exit from a BLOCK");
    let block = nest.enclose(cx, &mut fix, nest.body.clone(), "")?;
    fix.enclose_between(nest.innermost(), nest.innermost().last(), &block).claim(region.ids());
    cx.propose(region.node, fix)
}
