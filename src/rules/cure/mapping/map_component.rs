//! Makes a `map` of a component send its bounds, and leave the rest of its parent alone.

use super::helper::add_helpers;
use super::item::{Item, indirect_components};
use super::parent::{move_data_alone, send_parents_too};
use super::{bounds, data_region};
use crate::analysis::{may_be_resident, still_holds};
use crate::codegen::{Destination, wait_for};
use crate::edit::Fix;
use crate::message::{Proof, listed, reason};
use crate::omp::{Leaf, Transfer};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Region};
use crate::syntax::Expr;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "map-component",
    summary: "Sends the bounds of a mapped component, and leaves the rest of its parent as it is",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::ComponentMap],
    doc: include_str!("map_component.md"),
    unmet: Status::Warning,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let mut items = Item::all(region);
    if let Some(fix) = send_parents_too(region, &items) {
        return cx.propose(region.node, fix);
    }
    items.retain(|item| !region.has(Leaf::Target) || may_be_resident(&item.variable));
    if items.is_empty() || region.node.unit().is_device_procedure() {
        return Ok(());
    }
    take_next_step(cx, region, &items).map_err(
        |why| reason!(fault: "flang may map this component wrongly if its parent is on the device, and {}", why),
    )
}

fn take_next_step(cx: &Context, region: Region, items: &[Item]) -> Proof<()> {
    if let Some(fix) = data_region::enter_and_exit(cx, region, items)? {
        return cx.propose(region.node, fix);
    }
    if region.directive.transfer() != Some(Transfer::Exit) && send_bounds(cx, region, items)? {
        return Ok(());
    }
    move_data_alone(cx, region, items)?.map_or(Ok(()), |fix| cx.propose(region.node, fix))
}

/// flang sends a component's descriptor whole, which the runtime skips if it has attached its address before.
/// Returns whether there was anything to do.
fn send_bounds(cx: &Context, region: Region, items: &[Item]) -> Proof<bool> {
    let at = region.node;
    let (mut components, mut code, mut helpers) = (Vec::new(), String::new(), Vec::new());
    for item in items {
        let designator = item.designator()?;
        for component in indirect_components(&designator).filter(|part| part.entity.rank() != Ok(0)) {
            item.require_repeatable()?;
            let detaches = component.entity.has(Attributes::POINTER) && region.has(Leaf::Transfer);
            let sending = bounds::send(cx, at, component, &Destination::of(region)?, detaches)?;
            if !components.iter().any(|known: &&Expr| known.text.compact() == component.name.text.compact()) {
                components.push(component.name);
                code.extend([&sending.code, "\n"]);
                helpers.extend(sending.helper);
            }
        }
    }
    if components.is_empty() || still_holds(&code, at, &components) {
        return Ok(false);
    }
    region.require_bound()?;
    let mut fix = Fix::new(reason!("sent the bounds of {} to the device", listed(&components)));
    fix.before(at, wait_for(region) + &code);
    cx.propose(at, fix)?;
    add_helpers(cx, at, helpers).map(|()| true)
}
