//! Code that sends a component's bounds to the device, and nothing else.

use std::cell::RefCell;

use indoc::formatdoc;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::item::{Destination, has_data, no_elements, parent, with_data};
use crate::codegen::Host;
use crate::edit::Fix;
use crate::message::{Proof, reason, require};
use crate::rules::context::Context;
use crate::sema::{Attributes, Entity, Lookup, Node, Part};
use crate::source::words::mentions;
use crate::syntax::Category;

/// Statements for the directive's place, and the procedure that they call if the unit lacks it.
pub struct Sending {
    pub code: String,
    pub procedure: Option<Procedure>,
}

pub struct Procedure {
    name: String,
    text: String,
}

/// What this round adds to a host.
#[derive(Default)]
struct Additions {
    /// By the text of each procedure, with `@` for its name.
    names: RefCell<FxHashMap<String, String>>,
    added: RefCell<Vec<String>>,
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
        .or_else(|_| Ok(Sending { code: by_update(cx, at, component, destination)?, procedure: None }))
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
    cx.require_editable(host.end)?;
    let text = procedure_text(cx, host.end, component, destination.device.is_some(), detaches)?;
    let (name, procedure) = match existing(&host, &text) {
        Some(name) => (name, None),
        None => {
            let additions = cx.per_unit(host.unit, Additions::default);
            let mut names = additions.names.borrow_mut();
            let name = names.entry(text.clone()).or_insert_with(|| new_name(&host, cx, &component.entity)).clone();
            (name.clone(), Some(Procedure { text: text.replace('@', &name), name }))
        }
    };
    let device =
        destination.device.as_ref().map(|device| at.require_intrinsics(&["int"]).map(|()| format!(", int({device})")));
    let guard = destination.condition.as_ref().map_or(String::new(), |condition| format!("if ({condition}) "));
    let code = format!("!$ {guard}call {name}({}{})", component.name, device.transpose()?.unwrap_or_default());
    Ok(Sending { code, procedure })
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

/// The `use` statement that the type needs, if any, and the type.
fn dummy_type<'a>(cx: &Context, at: Node<'a>, entity: &Entity<'a>) -> Proof<(String, String)> {
    let (_, spec) = entity.type_spec()?;
    let (Some(definition), Some(name)) = (entity.derived_type()?, &spec.name) else {
        let is_deferred = entity.has_deferred_length() && spec.parameters.len() == 1;
        let text = if is_deferred { spec.text.to_string() } else { entity.type_text(at, cx.spelling())? };
        return Ok((String::new(), text));
    };
    require!(spec.parameters.is_empty() && !entity.symbol.varies, "the type of `{}` varies", entity.name);
    if at.type_named(name.lower()) == Ok(definition) {
        return Ok((String::new(), spec.text.to_string()));
    }
    let module = definition.unit();
    let names = module.unit_name().zip(definition.unit_name());
    let exported = names.filter(|(_, name)| module.first_word() == "module" && module.exports(name.lower()));
    let (module_name, name) = exported.ok_or_else(|| reason!("the type of `{}` is private", entity.name))?;
    require!(at.ancestors().all(|outer| outer != module), "the type of `{}` is hidden", entity.name);
    let keyword = if spec.category == Category::Polymorphic { "class" } else { "type" };
    Ok((format!("!$ use {module_name}, only: {name}\n"), format!("{keyword}({name})")))
}

fn existing(host: &Host, text: &str) -> Option<String> {
    let procedures = host.unit.outermost(host.contains?.id + 1..host.end.id);
    let named = procedures.filter_map(|procedure| Some((procedure, procedure.unit_name()?.to_string())));
    named.into_iter().find(|(procedure, name)| procedure.starts(&text.replace('@', name))).map(|found| found.1)
}

fn new_name(host: &Host, cx: &Context, component: &Entity) -> String {
    let outermost = host.unit.host().unwrap_or(host.unit);
    let mut names = std::iter::repeat_with(|| cx.unique_name(&format!("send_bounds_of_{}", component.name), outermost));
    names.find(|name| !matches!(host.end.lookup(name), Lookup::Found(_))).unwrap_or_default()
}

/// Adds the procedures that no other directive has added in this round. The fix claims nothing, so it always lands.
pub fn add_procedures(cx: &Context, at: Node, procedures: impl IntoIterator<Item = Procedure>) -> Proof<()> {
    let mut fix = Fix::preparation();
    for Procedure { name, text } in procedures {
        let host = Host::of(at)?;
        let additions = cx.per_unit(host.unit, Additions::default);
        let mut added = additions.added.borrow_mut();
        host.add_contains(cx, &mut fix);
        if !added.contains(&name) {
            fix.before(host.end, format!("! Sends the bounds of a component that has been mapped before.\n{text}"));
            fix.share(host.end);
            added.push(name);
        }
    }
    cx.propose(at, fix)
}
