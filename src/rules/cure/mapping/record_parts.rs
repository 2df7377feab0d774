//! Maps a record with allocatable components by its parts.

use itertools::Itertools;

use super::deep_record::{components, deep_type};
use crate::Status;
use crate::analysis::may_be_resident;
use crate::edit::Fix;
use crate::message::{Proof, listed, reason, require};
use crate::omp::{ClauseKind, Leaf, Modifier};
use crate::rules::context::Context;
use crate::sema::{Attributes, Entity, Node, Part, Region};
use crate::syntax::{Fragment, expression};

/// flang crashes on a record that holds one with allocatable components in its own storage, and on that one.
pub fn map_by_components(cx: &Context, region: Region) -> Proof<()> {
    let (at, mut fix, mut cured) = (region.node, Fix::preparation(), Vec::new());
    let mapped = region.directive.items(ClauseKind::Map).iter().map(Fragment::compact).collect_vec();
    let maps = region.directive().maps().filter(|map| !map.has(Modifier::Mapper));
    let is_record = |item: &&Fragment| at.variable(&item.base()).is_ok_and(|own| !own.is_number());
    for item in maps.flat_map(|map| map.clause.items()).filter(is_record).filter_map(expression) {
        let Some(definition) = deep_type(at, &item).filter(|&own| at.mapper(own, "default").is_none()) else {
            continue;
        };
        let record = at.designator(&item)?;
        let is_in_place = |own: &Entity| !own.has_descriptor() && own.rank() == Ok(0);
        let is_inner = record.parts.len() > 1 && !region.has(Leaf::Transfer);
        let holds_inner = definition
            .own_components()?
            .iter()
            .any(|own| is_in_place(own) && own.lifecycle().is_ok_and(|life| life.allocatables));
        if (is_inner || holds_inner) && is_in_place(&record.last().entity) && record.rank(at) == Ok(0) {
            let parts = match parts_of(at, &item.to_string(), definition) {
                Ok(parts) => parts,
                Err(why) => {
                    cx.remark(
                        at,
                        Status::Warning,
                        reason!("mapping `{item}` may crash, and {}; map its components one by one", why),
                    );
                    continue;
                }
            };
            let unlisted = parts.iter().filter(|part| !mapped.contains(&Fragment::new(part).compact())).join(", ");
            fix.splice(at, item.text.span(), if unlisted.is_empty() { parts[0].clone() } else { unlisted });
            cured.push(item.text);
        }
    }
    fix.message = Some(reason!("mapped {} by its components", listed(&cured)));
    cx.propose(at, fix)
}

/// The designators that make up a record, down to those that hold no allocatable one in their own storage.
fn parts_of<'a>(at: Node<'a>, record: &str, definition: Node<'a>) -> Proof<Vec<String>> {
    let mut parts = Vec::new();
    for part in components(at, definition)? {
        let name = format!("{record}%{}", part.name);
        require!(!part.has(Attributes::POINTER), "`{name}` cannot be mapped without its target");
        match part.derived_type()? {
            Some(inner) if !part.has_descriptor() && part.rank()? == 0 && inner.type_lifecycle()?.allocatables => {
                parts.extend(parts_of(at, &name, inner)?)
            }
            _ => parts.push(name),
        }
    }
    Ok(parts)
}

/// Where a kernel uses an allocatable component of a record that no clause lists, flang maps none of the others.
pub fn map_what_is_used(cx: &Context, kernel: Region) -> Proof<()> {
    let at = kernel.node;
    if !kernel.has(Leaf::Target) || kernel.has_clause(ClauseKind::Defaultmap) {
        return Ok(());
    }
    let (mut fix, mut cured) = (Fix::preparation(), Vec::new());
    for (name, variable) in kernel.outer_variables() {
        let is_listed = || {
            kernel
                .directive
                .clauses
                .iter()
                .any(|clause| clause.kind != ClauseKind::Shared && clause.lists(name.lower()))
        };
        let is_deep = |definition: &Node| {
            definition.type_lifecycle().is_ok_and(|life| life.allocatables)
                && at.mapper(*definition, "default").is_none()
        };
        let is_plain = || !is_listed() && variable.is_declare_target() != Some(true);
        if variable.is_number() || !is_plain() || variable.derived_type().ok().flatten().filter(is_deep).is_none() {
            continue;
        }
        if variable.rank() != Ok(0) {
            // flang maps no component of such an array unless a clause lists it.
            if !variable.has(Attributes::ALLOCATABLE) && !may_be_resident(&variable) {
                fix.add_clause(at, format!("map(tofrom: {name})"));
                cured.push(name);
            }
            continue;
        }
        let Some(used) = used_parts(kernel, &variable, name) else { continue };
        if !used.iter().map(|(_, is_allocatable)| is_allocatable).all_equal() {
            fix.add_clause(at, format!("map(tofrom: {})", used.iter().map(|(part, _)| part).join(", ")));
            cured.push(name);
        }
    }
    fix.message = Some(reason!("mapped the components of {} that the kernel uses", listed(&cured)));
    cx.propose(at, fix)
}

/// Each used component as far as its first subscript or descriptor, and whether it is allocatable. `None` if the
/// kernel uses a pointer in it or a whole record, since the record must then be on the device already.
fn used_parts<'a>(kernel: Region<'a>, record: &Entity<'a>, name: &Fragment) -> Option<Vec<(String, bool)>> {
    let mut used = Vec::new();
    for node in kernel.node.span_of(kernel.contents()) {
        for access in node.effects().accesses.iter().filter(|access| access.name.lower() == name.lower()) {
            let parts = node.designator(access.designator).ok().filter(|own| own.parts[0].entity == *record)?.parts;
            let is_leaf = |part: &&Part| {
                part.entity.has_descriptor()
                    || part.entity.rank() != Ok(0)
                    || part.entity.lifecycle().is_ok_and(|life| !life.allocatables)
            };
            let leaf = parts[1..].iter().find(is_leaf).filter(|leaf| !leaf.entity.has(Attributes::POINTER))?;
            used.push((leaf.name.text.compact(), leaf.entity.has(Attributes::ALLOCATABLE)));
        }
    }
    Some(used.into_iter().unique().collect())
}
