//! Keeps a component's `map` from deleting or overwriting more than the component.

use itertools::Itertools;

use super::item::{Item, has_data, indirect_components, indirect_parent, is_plain_data, retype, with_data};
use crate::analysis::may_be_resident;
use crate::codegen::{Destination, Frame, into_one_arm, make_synchronous, wait_for};
use crate::edit::Fix;
use crate::message::{Proof, listed, reason};
use crate::omp::{Leaf, MapType, Modifier};
use crate::rules::context::Context;
use crate::sema::Region;
use crate::syntax::Fragment;

/// flang applies a map type to every record and descriptor on the way to the component. `delete` then removes the
/// parent, and `from` resets the host's addresses of all its components. So the directive only holds or releases
/// the item, and its data moves under an associate name.
pub fn move_data_alone(cx: &Context, region: Region, items: &[Item]) -> Proof<Option<Fix>> {
    let items = items.iter().filter(|item| harms_parent(region, item)).collect_vec();
    if items.is_empty() {
        return Ok(None);
    }
    region.require_bound()?;
    items.iter().try_for_each(|item| item.require_repeatable())?;
    if let Some(fix) = into_one_arm(region)? {
        return Ok(Some(fix));
    }
    let names = listed(items.iter().map(|item| &item.expr));
    let mut fix = Fix::new(reason!("moved the data of {names} apart from its parent"));
    make_synchronous(&mut fix, region);
    let (prefix, destination) = (cx.prefix(region.ids()), Destination::of(region)?);
    let held = if region.has(Leaf::Transfer) { MapType::Release } else { MapType::Alloc };
    retype(&mut fix, region, &items, |map| map.without(Modifier::Always).with_type(held));
    fix.before(region.node, wait_for(region)).claim(region.ids());
    let (deleted, fetched): (Vec<_>, Vec<_>) = items.into_iter().partition(|item| item.map.map_type == MapType::Delete);
    for (item, number) in fetched.into_iter().zip(1..) {
        enclose(&mut fix, region, item, &format!("{prefix}data{number}"), &destination)?;
    }
    for item in deleted {
        let alias = format!("{prefix}data");
        let clauses = [format!("map(delete: {alias})")].into_iter().chain(destination.clauses()).join(" ");
        let directive = format!("!$omp target exit data {clauses}");
        fix.after(region.node, with_data(region.node, &item.designator()?, &item.expr, &alias, &directive)?);
    }
    Ok(Some(fix))
}

/// flang fetches all of a record that it reaches through a descriptor, so what `from` did not send comes back undefined.
/// This serves the items whose data does not move apart.
pub fn send_parents_too(region: Region, items: &[Item]) -> Option<Fix> {
    let moves_apart =
        |item: &Item| harms_parent(region, item) && (!region.has(Leaf::Target) || may_be_resident(&item.variable));
    let items = items.iter().filter(|item| {
        item.map.map_type == MapType::From
            && !item.map.has(Modifier::Always)
            && indirect_parent(region.node, &item.expr).is_some()
            && !moves_apart(item)
    });
    let items = items.filter(|_| !region.has(Leaf::Transfer) && !region.node.hidden).collect_vec();
    let mut fix =
        Fix::new(reason!("sent the rest of the parent of {} too", listed(items.iter().map(|item| &item.expr))));
    retype(&mut fix, region, &items, |map| map.with_type(MapType::ToFrom));
    (!items.is_empty()).then_some(fix)
}

fn harms_parent(region: Region, item: &Item) -> bool {
    let is_whole = |own: &Fragment| own.lower() == item.expr.text.base_name();
    // A directive that names the whole variable means all of it.
    let names_whole =
        region.directive.maps().any(|map| map.map_type == item.map.map_type && map.clause.items().iter().any(is_whole));
    let Ok(designator) = item.designator() else { return false };
    !names_whole
        && match item.map.map_type {
            MapType::Delete => indirect_components(&designator).any(|part| std::ptr::eq(part, designator.last())),
            MapType::From if region.has(Leaf::Transfer) && !designator.last().entity.has_descriptor() => {
                indirect_parent(region.node, &item.expr).is_some() && designator.last().entity.is_number()
            }
            MapType::From | MapType::ToFrom => !item.map.has(Modifier::Mapper) && is_plain_data(&designator),
            _ => false,
        }
}

/// Puts a data region for the item's data around the directive.
fn enclose(fix: &mut Fix, region: Region, item: &Item, alias: &str, destination: &Destination) -> Proof<()> {
    let (at, designator) = (region.node, item.designator()?);
    let clauses = match designator.last() {
        last if last.entity.has_descriptor() => destination.clauses_if(&has_data(at, last, last.name)?),
        _ => destination.clauses(),
    };
    let clauses = clauses.join(" ");
    let (mut map, mut update) = (item.map.clone(), String::new());
    if region.has(Leaf::Transfer) {
        // An `exit data` ignores what is not on the device, and so must not fetch it uninitialised.
        update.extend(map.has(Modifier::Always).then(|| format!("!$omp target update from({alias}) {clauses}")));
        map = map.without(Modifier::Always).with_type(MapType::ToFrom);
    }
    let map = map.respelled([alias]).unwrap_or_default();
    let data = Frame::directive("target data", format!("{map} {clauses}")).first(update);
    fix.enclose(at, region.last_node(), &Frame::associate([(alias, &item.expr)]).only_with_openmp().holding(data));
    Ok(())
}
