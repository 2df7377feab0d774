//! Cures dummies that share their data, and that a construct maps in different ways.

use itertools::Itertools;

use crate::codegen::{remove_clause, remove_from};
use crate::edit::Fix;
use crate::message::{Proof, listed, reason};
use crate::omp::MapType;
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Region};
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
    checks: &[Check::Region(drop_early_alloc), Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let is_dummy_array = |item: &Fragment| {
        let variable = region.node.variable(&item.part(0..item.base_name().len()));
        variable.is_ok_and(|variable| variable.has(Attributes::DUMMY) && variable.rank() != Ok(0))
    };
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
