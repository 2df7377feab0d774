//! Takes STOP and ERROR STOP off the device, which has no Fortran runtime to carry them out.

mod on_host;
mod trap;

use crate::kernel::Site;
use crate::message::{Proof, reason};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "device-stop",
    summary: "Makes `stop` and `error stop` in device code link, and end the program",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::NoRuntime],
    doc: include_str!("device_stop.md"),
    unmet: Status::Error,
    checks: &[Check::Site(check)],
};

fn check(cx: &Context, site: &Site) -> Proof<()> {
    let stops: Vec<_> = site.statements().filter(|node| node.stops() && !node.is_host_only()).collect();
    let Some(&first) = stops.first() else { return Ok(()) };
    let kernel = site.kernel().ok_or_else(|| reason!("it is in a procedure"));
    let Err(why) = kernel.and_then(|kernel| cx.propose(first, on_host::plan(cx, kernel, &stops)?)) else {
        return Ok(());
    };
    stops.into_iter().try_for_each(|stop| {
        let cured = trap::plan(cx, stop, &why).and_then(|fix| cx.propose(stop, fix));
        cured.map_err(|why| reason!("the STOP at line {} will not link for the device, and {}", stop.line(), why))
    })
}
