//! Cures dummies that share their data, and that a construct maps in different ways.

use itertools::Itertools;

use crate::codegen::{Destination, Frame, into_one_arm, remove_clause, remove_from};
use crate::edit::Fix;
use crate::message::{Proof, listed, reason, require};
use crate::omp::{ClauseKind, Leaf, MapType};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Lookup, Region};
use crate::syntax::Fragment;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "map-order",
    summary: "Brings a result back even if the caller passed the same array as an input too",
    profile: Profile::Build,
    phase: Phase::Cure,
    defects: &[Defect::MapOrder],
    doc: include_str!("map_order.md"),
    unmet: Status::Declined,
    checks: &[Check::Region(drop_early_alloc), Check::Region(check), Check::Region(hold_if_same)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let is_dummy_array = |item: &Fragment| dummy_array(region, item).is_some();
    let maps = region.directive().maps().filter(|map| map.clause.items().iter().any(is_dummy_array));
    let mut later = maps.skip_while(|map| map.map_type != MapType::To);
    let Some(input) = later.next() else { return Ok(()) };
    let results = later.filter(|map| map.map_type == MapType::ToFrom).map(|map| map.clause).collect_vec();
    if results.is_empty() {
        return Ok(());
    }
    region.require_bound()?;
    let mut fix =
        Fix::new(reason!("moved {} before `{}`", listed(results.iter().map(|clause| &clause.text)), input.clause.text));
    let reordered = results.iter().chain([&input.clause]).map(|clause| &clause.text).join(" ");
    fix.splice(region.node, input.clause.text.span(), reordered);
    results.iter().for_each(|clause| remove_clause(&mut fix, region.node, clause));
    cx.propose(region.node, fix)
}

/// An `alloc` that comes first keeps a later clause from copying the same item.
fn drop_early_alloc(cx: &Context, region: Region) -> Proof<()> {
    let maps = region.directive().maps().collect_vec();
    let mut fix = Fix::new("dropped an `alloc` of what another clause copies");
    for (position, map) in
        maps.iter().enumerate().filter(|(_, map)| map.map_type == MapType::Alloc && map.modifiers.is_empty())
    {
        let later = maps[position + 1..]
            .iter()
            .filter(|later| matches!(later.map_type, MapType::To | MapType::From | MapType::ToFrom));
        let copied = later.flat_map(|later| later.clause.items()).map(Fragment::compact).collect_vec();
        remove_from(&mut fix, region.node, map.clause, |item| copied.contains(&item.compact()));
    }
    cx.propose(region.node, fix)
}

/// No order serves an array that is mapped both `from` and `to`. If two such dummies turn out to be one, a data region
/// moves it both ways.
fn hold_if_same(cx: &Context, region: Region) -> Proof<()> {
    let at = region.node;
    let dummies = |map_type| {
        let maps = region.directive().maps().filter(move |map| map.map_type == map_type);
        let items = maps.flat_map(|map| map.clause.items()).filter(|item| !item.lower().contains('%'));
        items.filter_map(|item| Some((item, dummy_array(region, item).filter(|own| !own.has(Attributes::OPTIONAL))?)))
    };
    let are_alike = |one: &Entity, other: &Entity| (one.category(), one.kind()) == (other.category(), other.kind());
    let is_held = region.parent().is_some_and(|outer| outer.has(Leaf::TargetData) && outer.node.mentions("loc"));
    let mut frame = Frame::default();
    for (result, variable) in dummies(MapType::From).filter(|_| !region.has(Leaf::Transfer) && !is_held) {
        let inputs = dummies(MapType::To)
            .filter(|(_, input)| variable.is_number() && *input != variable && are_alike(input, &variable));
        let is_same = inputs.map(|(input, _)| format!("loc({result}) == loc({input})")).join(" .or. ");
        if !is_same.is_empty() {
            let clauses = Destination::of(region)?.clauses_if(&format!("({is_same})")).join(" ");
            frame = frame.holding(Frame::directive("target data", format!("map(tofrom: {result}) {clauses}")));
        }
    }
    if frame.is_empty() {
        return Ok(());
    }
    region.require_bound()?;
    require!(!region.has_clause(ClauseKind::Nowait), "the host does not wait for the kernel");
    require!(!region.has_clause(ClauseKind::Depend), "the kernel waits for other tasks");
    require!(at.lookup("loc") == Lookup::Undeclared, "the intrinsic `loc` is hidden");
    let mut fix = Fix::new("copied a result both ways if it is also an input");
    fix.enclose(at, region.last_node(), &frame).claim(region.ids());
    cx.propose(at, into_one_arm(region)?.unwrap_or(fix))
}

fn dummy_array<'a>(region: Region<'a>, item: &Fragment) -> Option<Entity<'a>> {
    region
        .node
        .variable(&item.base())
        .ok()
        .filter(|variable| variable.has(Attributes::DUMMY) && variable.rank() != Ok(0))
}
