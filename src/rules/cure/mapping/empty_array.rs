//! Cures arrays of no elements, which the runtime does not map.

use itertools::Itertools;

use super::item::{has_data, respell};
use crate::codegen::{
    Destination, Frame, HostAnswers, Presence, into_one_arm, make_synchronous, only_with_openmp, require_repeatable,
};
use crate::edit::Fix;
use crate::message::{Proof, listed, reason};
use crate::omp::{Leaf, Modifier};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Node, Region};
use crate::syntax::{Fragment, Stmt, expression};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "empty-array",
    summary: "Makes an array of no elements count as present and as allocated",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::EmptyArray],
    doc: include_str!("empty_array.md"),
    unmet: Status::Warning,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    if !(region.has(Leaf::Target) || region.has(Leaf::TargetData)) || region.node.unit().is_device_procedure() {
        return Ok(());
    }
    let (at, prefix) = (region.node, cx.prefix(region.ids()));
    let may_be_empty = |item: &Fragment| {
        let is_tested =
            at.guards().any(|(_, condition)| condition.text.compact() == format!("size({})>0", item.compact()));
        let item = expression(item).filter(|_| !is_tested)?;
        let designator = at.designator(&item).ok()?;
        let rank = designator.rank(at).ok().filter(|&rank| rank > 0)?;
        designator.whole().is_none_or(|whole| whole.element_count().is_none()).then_some(rank)
    };
    let demanding = region.directive().maps().filter(|map| map.has(Modifier::Present));
    let demanded =
        demanding.flat_map(|map| map.clause.items()).filter_map(|item| Some((item, may_be_empty(item)?))).collect_vec();
    let mut inquiries = if region.has(Leaf::Target) { region.inquiries("allocated") } else { Vec::new() };
    inquiries.retain(|&(node, _, name)| has_host_status(region, node, name));
    if demanded.is_empty() && inquiries.is_empty() {
        return Ok(());
    }
    region.require_bound()?;
    if let Some(preparation) = into_one_arm(region)? {
        return cx.propose(at, preparation);
    }
    let names = demanded.iter().map(|&(item, _)| item).chain(inquiries.iter().map(|&(.., name)| name));
    let mut fix = Fix::new(reason!("asked about {} on the host", listed(names.unique_by(|name| name.compact()))));
    let mut answers = HostAnswers::default();
    inquiries.iter().for_each(|&(node, inquiry, name)| answers.ask(&mut fix, node, inquiry, &prefix, name));
    let checks =
        demanded.iter().map(|&(item, rank)| require_present(region, &prefix, item, rank)).collect::<Proof<String>>()?;
    respell(&mut fix, region, &demanded.iter().map(|&(item, _)| item).collect_vec(), |map| {
        map.without(Modifier::Present)
    });
    let frame = Frame::default().first(checks).holding(answers.frame(&mut fix, region));
    make_synchronous(&mut fix, region);
    fix.enclose(at, region.last_node(), &frame).claim(region.ids());
    cx.propose(at, fix)
}

/// Whether an array is allocated throughout a kernel exactly if it is on the host before it.
fn has_host_status(kernel: Region, at: Node, name: &Fragment) -> bool {
    let reallocates = |node: Node| match node.syntax().action() {
        Stmt::Assignment { target, .. } => target.name() == Some(name.lower()),
        other => matches!(other, Stmt::Allocation(_) | Stmt::Opaque) && node.mentions(name.lower()),
    };
    let is_plain = |array: Entity| {
        array.rank() != Ok(0) && !array.has(Attributes::OPTIONAL) && array.is_declare_target() == Some(false)
    };
    at.variable(name).is_ok_and(is_plain)
        && at.copies(name).iter().all(|copy| copy.made_at.id < kernel.at)
        && !kernel.passes_on(name.lower())
        && !at.span_of(kernel.contents()).any(reallocates)
}

/// Has the runtime stop the program if the array has elements, and is not on the device.
fn require_present(region: Region, prefix: &str, item: &Fragment, rank: usize) -> Proof<String> {
    let (at, destination) = (region.node, Destination::of(region)?);
    at.require_intrinsics(&["size", "int"])?;
    let expr = expression(item).ok_or_else(|| reason!("`{item}` does not parse"))?;
    require_repeatable(at, &expr)?;
    let designator = at.designator(&expr)?;
    let mut frame = destination.guard();
    if designator.parts[0].entity.has(Attributes::OPTIONAL) {
        frame = frame.holding(Frame::when(format!("present({})", designator.parts[0].name)));
    }
    if designator.last().entity.has(Attributes::ALLOCATABLE | Attributes::POINTER) {
        frame = frame.holding(Frame::when(has_data(at, designator.last(), designator.last().name)?));
    }
    let (presence, alias) = (Presence::new(prefix, destination.device.as_ref()), format!("{prefix}array"));
    let from_one =
        if designator.whole().is_some() { format!("({})", vec![":"; rank].join(", ")) } else { String::new() };
    let frame = frame
        .holding(Frame::block(&presence.declarations()))
        .holding(Frame::associate([(&alias, format!("{item}{from_one}"))]))
        .holding(Frame::when(format!("size({alias}) > 0")));
    let device = Destination { condition: None, ..destination }.clauses().join(" ");
    let complaint =
        Frame::directive("target data", format!("map(present, alloc: {alias}) {device}")).around("continue");
    Ok(only_with_openmp(frame.holding(Frame::when(format!(".not. {}", presence.test(&alias, rank)))).around(complaint)))
}
