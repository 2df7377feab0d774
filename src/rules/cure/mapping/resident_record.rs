//! Keeps a launch from copying a record that is on the device already.

use itertools::Itertools;

use super::item::{Destination, require_repeatable};
use crate::analysis::may_be_resident;
use crate::codegen::{Declarations, Frame, into_one_arm, make_synchronous, wait_for};
use crate::edit::Fix;
use crate::message::{Proof, listed, reason, require};
use crate::omp::{ClauseKind, Leaf, MapType, Modifier};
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

/// A variable of derived type that a directive copies unless it is on the device.
struct Record<'a> {
    variable: Entity<'a>,
    /// The variable, or the section that a `map` clause names.
    item: Expr,
}

/// Through a mapper, the runtime adds no reference to what is mapped, and takes what has only one for new.
fn check(cx: &Context, region: Region) -> Proof<()> {
    if !(region.has(Leaf::Target) || region.has(Leaf::TargetData)) || region.node.unit().is_device_procedure() {
        return Ok(());
    }
    let mut records = copied_records(region);
    records.retain(|record| is_at_risk(&record.variable) && !is_held(region, &record.item));
    if records.is_empty() {
        return Ok(());
    }
    let names = listed(records.iter().map(|record| &record.item));
    hold(cx, region, &records, Fix::new(reason!("kept {names} from being copied where it is on the device")))
        .map_err(|why| reason!(fault: "flang may overwrite {names} if it is on the device already, and {}", why))
}

fn copied_records(region: Region<'_>) -> Vec<Record<'_>> {
    let (at, directive) = (region.node, region.directive());
    let copying = directive.maps().filter(|map| map.map_type != MapType::Alloc && !map.has(Modifier::Always));
    let explicit = copying.flat_map(|map| map.clause.items()).filter(|item| !item.lower().contains('%')).cloned();
    let is_implicit = |name: &Fragment| {
        !directive.lists_in(
            &[
                ClauseKind::Map,
                ClauseKind::Private,
                ClauseKind::Firstprivate,
                ClauseKind::IsDevicePtr,
                ClauseKind::HasDeviceAddr,
            ],
            name.lower(),
        )
    };
    let implicit = region
        .has(Leaf::Target)
        .then(|| region.outer_names())
        .into_iter()
        .flatten()
        .map(|outer| outer.name.clone())
        .filter(is_implicit);
    let records = explicit.chain(implicit).filter_map(|item| {
        let variable = at.variable(&Fragment::new(&item.spelled()[..item.base_name().len()])).ok()?;
        variable.derived_type().ok()??;
        Some(Record { variable, item: expression(&item)? })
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

/// Whether the statements just before a data region around this one take the item's address.
fn is_held(region: Region, item: &Expr) -> bool {
    let takes_address = |statement: Node| {
        let mut calls = statement.effects().calls.iter().filter(|call| call.name.name() == Some("loc"));
        calls.any(|call| matches!(call.arguments, [own] if own.text.compact() == item.text.compact()))
    };
    region.and_ancestors().skip(1).filter(|outer| outer.has(Leaf::TargetData)).any(|data| {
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
    for (Record { variable, item }, number) in records.iter().zip(1..) {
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
    let clauses = format!("map(alloc: {}) {}", held.join(", "), destination.clauses().join(" "));
    let frame = Frame::default()
        .first(wait_for(region))
        .holding(Frame::block(&locals))
        .first(Frame::block(&intrinsics).around(aims))
        .holding(Frame::associate(held.iter().zip(starts.iter().map(|start| format!("{start}(1:0)")))))
        .holding(Frame::directive("target data", clauses));
    make_synchronous(&mut fix, region);
    fix.enclose(at, region.last_node(), &frame);
    fix.claim(region.ids());
    cx.propose(at, fix)
}
