//! Keeps a launch from copying a record that is on the device already.

use itertools::Itertools;

use crate::analysis::may_be_resident;
use crate::codegen::{Declarations, Destination, Frame, into_one_arm, make_synchronous, require_repeatable, wait_for};
use crate::edit::Fix;
use crate::message::{Proof, listed, reason, require};
use crate::omp::{ClauseKind, Leaf, Map, MapType, Modifier, Transfer};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Node, Region};
use crate::source::words::mentions;
use crate::syntax::{Construct, Expr, Fragment, expression};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "resident-record",
    summary: "Keeps a kernel or a data region from copying a record that is on the device already",
    profile: Profile::Build,
    phase: Phase::Cure,
    defects: &[Defect::RecordCopiedAgain],
    doc: include_str!("resident_record.md"),
    unmet: Status::Warning,
    checks: &[Check::Region(check)],
};

/// A variable of derived type whose references a directive must count.
struct Record<'a> {
    variable: Entity<'a>,
    /// The variable, or the section that a `map` clause names.
    item: Expr,
    /// `None` if no clause lists it.
    map_type: Option<MapType>,
}

/// Through a mapper, the runtime adds no reference to what is mapped, and takes what has only one for new.
fn check(cx: &Context, region: Region) -> Proof<()> {
    if region.walks_needlessly() {
        region.require_bound()?;
        let mut fix = Fix::new("mapped its records as plain bytes, and not element by element");
        fix.add_clause(region.node, "defaultmap(default: allocatable)");
        return cx.propose(region.node, fix);
    }
    let records = miscounted_records(region);
    if records.is_empty() {
        return Ok(());
    }
    let names = listed(records.iter().map(|record| &record.item));
    let message = match region.has(Leaf::Transfer) {
        true => reason!("counted the references to {names}"),
        false => reason!("kept {names} from being copied where it is on the device"),
    };
    hold(cx, region, &records, Fix::new(message))
        .map_err(|why| reason!(fault: "flang may overwrite {names} if it is on the device already, and {}", why))
}

/// The name of a record that a kernel maps through a mapper, although it may be on the device already.
pub fn first_at_risk(region: Region) -> Option<Fragment> {
    let mut records = miscounted_records(region).into_iter();
    let has_mapper = |record: &Record| {
        region.maps_through_mapper(&record.variable)
            && (record.map_type.is_some()
                || !region.has_clause(ClauseKind::Defaultmap)
                    && record.variable.has(Attributes::ALLOCATABLE | Attributes::POINTER))
    };
    records.find(has_mapper).map(|record| record.variable.name)
}

fn miscounted_records(region: Region<'_>) -> Vec<Record<'_>> {
    let counts = matches!(region.directive.transfer(), Some(Transfer::Enter | Transfer::Exit));
    if !(counts || region.has(Leaf::Target) || region.has(Leaf::TargetData)) || region.node.unit().is_device_procedure()
    {
        return Vec::new();
    }
    let mut records = mapped_records(region);
    // Without a mapper, `enter data` and `exit data` count for themselves.
    records.retain(|record| {
        is_at_risk(&record.variable)
            && (!counts || region.maps_through_mapper(&record.variable))
            && !is_held(region, &record.item)
    });
    records
}

fn mapped_records(region: Region<'_>) -> Vec<Record<'_>> {
    let (at, directive) = (region.node, region.directive());
    let may_copy = |map: &Map| map.map_type != MapType::Alloc && !map.has(Modifier::Always);
    let maps = directive.maps().filter(|map| region.has(Leaf::Transfer) || may_copy(map));
    let explicit = maps.flat_map(|map| map.clause.items().iter().map(move |item| (item, Some(map.map_type))));
    let is_implicit = |name: &&Fragment| {
        use ClauseKind::{Firstprivate, HasDeviceAddr, IsDevicePtr, Private};
        !directive.lists_in(&[ClauseKind::Map, Private, Firstprivate, IsDevicePtr, HasDeviceAddr], name.lower())
    };
    let outer = region.has(Leaf::Target).then(|| region.outer_names()).into_iter().flatten();
    let implicit = outer.map(|outer| &outer.name).filter(is_implicit).map(|name| (name, None));
    let records =
        explicit.chain(implicit).filter(|(item, _)| !item.lower().contains('%')).filter_map(|(item, map_type)| {
            let variable = at.variable(&item.base()).ok()?;
            variable.derived_type().ok()??;
            let is_spared =
                map_type.is_none() && region.has_clause(ClauseKind::Defaultmap) && region.is_only_bytes(&variable);
            Some(Record { variable, item: expression(item).filter(|_| !is_spared)?, map_type })
        });
    records.collect()
}

fn is_at_risk(variable: &Entity) -> bool {
    let has_fixed_place = !variable.has(Attributes::ALLOCATABLE | Attributes::POINTER);
    !variable.has(Attributes::PARAMETER)
        && variable.derived_type().ok().flatten().is_some_and(holds_values)
        && !(has_fixed_place && variable.is_declare_target() == Some(true))
        && may_be_resident(variable)
}

/// Whether a type has more in it than addresses and bounds, which a launch does not get wrong.
fn holds_values(definition: Node) -> bool {
    let is_value = |component: &Entity| {
        !component.has(Attributes::ALLOCATABLE | Attributes::POINTER)
            && component.derived_type().ok().flatten().is_none_or(|inner| inner != definition && holds_values(inner))
    };
    definition.unit().qualified_name() != "iso_c_binding"
        && (definition.parent_type() != Ok(None)
            || definition.own_components().ok().is_none_or(|all| all.iter().any(is_value)))
}

/// Whether the statements just before it, or before a data region around it, take the item's address.
fn is_held(region: Region, item: &Expr) -> bool {
    let takes_address = |statement: Node| {
        let mut calls = statement.effects().calls.iter().filter(|call| call.name.name() == Some("loc"));
        calls.any(|call| matches!(call.arguments, [own] if own.text.compact() == item.text.compact()))
    };
    let around = region.and_ancestors().skip(1).filter(|outer| outer.has(Leaf::TargetData));
    let holders = if region.has(Leaf::Transfer) { vec![region] } else { around.collect() };
    holders.into_iter().any(|data| {
        let block = data.node.ancestors().find(|outer| outer.opens(Construct::Block));
        block.is_some_and(|block| block.span_of(block.id..data.at).any(takes_address))
    })
}

/// Maps no bytes at each record's address. That adds a reference if the record is there, and does nothing if not.
/// A Cray pointer, unlike `iso_c_binding`, leaves the checksum in the module file as it is.
fn hold(cx: &Context, region: Region, records: &[Record], mut fix: Fix) -> Proof<()> {
    const INTRINSICS: [&str; 2] = ["loc", "present"];
    let (at, p) = (region.node, cx.prefix(region.ids()));
    region.require_bound()?;
    let destination = Destination::of(region)?;
    let mut aims = String::new();
    for (Record { variable, item, .. }, number) in records.iter().zip(1..) {
        require_repeatable(at, item)?;
        let hidden = INTRINSICS.iter().find(|name| mentions(item.text.lower(), name));
        require!(hidden.is_none(), "`{item}` hides an intrinsic");
        if variable.has(Attributes::OPTIONAL) {
            aims += &format!("{p}address{number} = 0\nif (present({})) ", variable.name);
        }
        aims += &format!("{p}address{number} = loc({item})\n");
    }
    if let Some(preparation) = into_one_arm(region)? {
        return cx.propose(at, preparation);
    }
    let each = |stem: &'static str| (1..=records.len()).map(|number| format!("{p}{stem}{number}")).collect_vec();
    let (addresses, starts, held) = (each("address"), each("start"), each("held"));
    let pointers = addresses.iter().zip(&starts).map(|(address, start)| format!("({address}, {start})")).join(", ");
    let (mut locals, mut intrinsics) = (Declarations::default(), Declarations::default());
    locals
        .variables("integer(1)", starts.iter().map(|start| format!("{start}(1)")))
        .specify(format!("pointer {pointers}"));
    INTRINSICS.iter().for_each(|name| _ = intrinsics.intrinsic(name));
    let maps = records.iter().zip(&held).map(|(record, held)| match record.map_type {
        Some(MapType::Delete) => format!("map(delete: {held})"),
        _ if region.directive.transfer() == Some(Transfer::Exit) => format!("map(release: {held})"),
        _ => format!("map(alloc: {held})"),
    });
    let clauses = maps.chain(destination.clauses()).join(" ");
    let reference = match region.directive.transfer() {
        Some(Transfer::Exit) => Frame::default().last(format!("!$omp target exit data {clauses}")),
        Some(_) => Frame::default().first(format!("!$omp target enter data {clauses}")),
        None => Frame::directive("target data", clauses),
    };
    let frame = Frame::default()
        .first(wait_for(region))
        .holding(Frame::block(&locals))
        .first(Frame::block(&intrinsics).around(aims))
        .holding(Frame::associate(held.iter().zip(starts.iter().map(|start| format!("{start}(1:0)")))))
        .holding(reference);
    make_synchronous(&mut fix, region);
    fix.enclose(at, region.last_node(), &frame);
    fix.claim(region.ids());
    cx.propose(at, fix)
}
