//! Code that sends a component's bounds to the device, and nothing else.

use indoc::formatdoc;
use itertools::Itertools;

use super::helper::{Helper, dummy_type};
use super::item::{has_data, no_elements, parent, with_data};
use crate::codegen::{Destination, Host};
use crate::message::{Proof, reason, require};
use crate::rules::context::Context;
use crate::sema::{Attributes, Node, Part};
use crate::source::words::mentions;

/// Statements for the directive's place, and the procedure that they call.
pub struct Sending {
    pub code: String,
    pub helper: Option<Helper>,
}

/// For the place before a directive that maps the component, which then attaches its data.
///
/// The runtime remembers each attached pointer's address on the host, and renews that only when the address on the
/// device changes. So the component is detached unless its data is on the device, or with `detaches` in any case.
pub fn send<'a>(
    cx: &Context,
    at: Node<'a>,
    component: &Part<'a, '_>,
    destination: &Destination,
    detaches: bool,
) -> Proof<Sending> {
    by_call(cx, at, component, destination, detaches)
        .or_else(|_| Ok(Sending { code: by_update(cx, at, component, destination)?, helper: None }))
}

/// flang sends the bounds of an allocatable or pointer dummy apart from its address, and so always does.
fn by_call<'a>(
    cx: &Context,
    at: Node<'a>,
    component: &Part<'a, '_>,
    destination: &Destination,
    detaches: bool,
) -> Proof<Sending> {
    let host = Host::of(at)?;
    let text = procedure_text(cx, host.end, component, destination.device.is_some(), detaches)?;
    let stem = format!("send_bounds_of_{}", component.entity.name);
    let helper = Helper::new(cx, &host, &stem, "Sends the bounds of a component that has been mapped before.", &text)?;
    let name = &helper.name;
    let device =
        destination.device.as_ref().map(|device| at.require_intrinsics(&["int"]).map(|()| format!(", int({device})")));
    let guard = destination.condition.as_ref().map_or(String::new(), |condition| format!("if ({condition}) "));
    let code = format!("!$ {guard}call {name}({}{})", component.name, device.transpose()?.unwrap_or_default());
    Ok(Sending { code, helper: Some(helper) })
}

/// Needs no type, but the runtime then sends every attached address in the parent's array again.
fn by_update<'a>(cx: &Context, at: Node<'a>, component: &Part<'a, '_>, destination: &Destination) -> Proof<String> {
    let alias = format!("{}parent", cx.prefix(at.id..at.id + 1));
    let section = no_elements(at, &format!("{alias}%{}", component.entity.name), component.entity.rank()?)?;
    let clauses = [format!("to({section})")].into_iter().chain(destination.clauses()).join(" ");
    let parent = parent(component).ok_or_else(|| reason!("`{}` is not a component", component.name))?;
    with_data(at, &at.designator(component.name)?, parent, &alias, &format!("!$omp target update {clauses}"))
}

/// With `@` for its name. It maps no element, so no data moves, and no mapper has anything to walk.
fn procedure_text<'a>(
    cx: &Context,
    at: Node<'a>,
    component: &Part<'a, '_>,
    takes_device: bool,
    detaches: bool,
) -> Proof<String> {
    let (entity, rank) = (&component.entity, component.entity.rank()?);
    let (import, type_text) = dummy_type(cx, at, entity)?;
    let is_free = |name: &&str| !mentions(&type_text.to_lowercase(), name);
    require!(["component", "first", "device"].iter().all(is_free), "the type of `{}` hides a dummy", entity.name);
    at.require_intrinsics(&["lbound"])?;
    let attribute = if entity.has(Attributes::POINTER) { "pointer" } else { "allocatable" };
    let (dummy, declaration, clause) = match takes_device {
        true => (", device", "!$ integer, intent(in) :: device\n", " device(device)"),
        false => ("", "", ""),
    };
    Ok(formatdoc! {"
        !$ subroutine @(component{dummy})
        {import}!$ {type_text}, {attribute}, intent(in) :: component({shape})
        {declaration}!$ integer(8) :: first({rank})
        !$ if (.not. {has_data}) return
        !$ first = lbound(component, kind=8){far_away}
        !$omp target data map(alloc: component({section})){clause}
        !$omp end target data
        !$ end subroutine @",
        shape = vec![":"; rank].join(", "),
        has_data = has_data(at, component, "component")?,
        far_away = if detaches { " - 2_8**40" } else { "" },
        section = (1..=rank).map(|dim| format!("first({dim}):first({dim}) - 1")).join(", "),
    })
}
