//! Cures directives that name a record with allocatable components.

use itertools::Itertools;

use super::item::{has_data, take_out, updated_items};
use super::record_parts::{map_by_components, map_what_is_used};
use crate::codegen::{Declarations, Destination, Frame, make_synchronous, only_with_openmp, require_repeatable};
use crate::edit::{Fix, spliced};
use crate::message::{Proof, listed, reason, require};
use crate::omp::{Clause, ClauseKind, MapType, Modifier, Transfer};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Node, Region};
use crate::source::Class;
use crate::source::words::name_spans;
use crate::syntax::{Expr, Head, Stmt, expression};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "deep-record",
    summary: "Moves the allocatable components of a record with it",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::ShallowRecord],
    doc: include_str!("deep_record.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    if region.directive.transfer() == Some(Transfer::Exit) && cx.is_build() {
        delete_components(cx, region);
    }
    if region.directive.transfer() != Some(Transfer::Update) {
        return map_by_components(cx, region).and_then(|()| map_what_is_used(cx, region));
    }
    let items = updated_items(region);
    match items.iter().find(|(clause, _)| clause.has(Modifier::Mapper)) {
        Some((clause, _)) => expand_mapper(cx, region, clause),
        None => follow_with_components(cx, region, &items),
    }
}

/// The type of an item, if it has allocatable components at any depth.
pub(super) fn deep_type<'a>(at: Node<'a>, item: &Expr) -> Option<Node<'a>> {
    let entity = at.designator(item).ok()?.last().entity.clone();
    entity.derived_type().ok()?.filter(|definition| definition.type_lifecycle().is_ok_and(|life| life.allocatables))
}

/// With those that it inherits. Fails if code outside its module cannot name them all.
pub(super) fn components<'a>(at: Node<'a>, definition: Node<'a>) -> Proof<Vec<Entity<'a>>> {
    let mut all = definition.parent_type()?.map(|parent| components(at, parent)).transpose()?.unwrap_or_default();
    let own = definition.own_components()?;
    let specifications = definition.children().take_while(|child| child.head() != Head::Contains);
    let is_closed = specifications.into_iter().any(|child| child.text().lower() == "private");
    let is_private = |one: &&Entity| one.has(Attributes::PRIVATE) || (is_closed && !one.has(Attributes::PUBLIC));
    if let Some(hidden) = own.iter().find(is_private).filter(|_| at.ancestors().all(|outer| outer != definition.unit()))
    {
        return Err(reason!("the component `{}` is private", hidden.name));
    }
    all.extend(own);
    Ok(all)
}

/// `delete` takes only one reference from each component. That is enough unless the record was mapped twice.
fn delete_components(cx: &Context, region: Region) {
    let maps = region.directive().maps().filter(|map| map.map_type == MapType::Delete);
    let items =
        maps.flat_map(|map| map.clause.items().iter().filter_map(move |item| Some((map.clause, expression(item)?))));
    if let Err(why) = follow_with_components(cx, region, &items.collect_vec()) {
        cx.remark(region.node, Status::Declined, reason!("`delete` may leave components on the device, since {}", why));
    }
}

/// The components are updated or deleted in ASSOCIATE constructs that directly follow the directive.
fn follow_with_components(cx: &Context, region: Region, items: &[(&Clause, Expr)]) -> Proof<()> {
    let at = region.node;
    let records = items.iter().filter_map(|(clause, item)| Some((*clause, item, deep_type(at, item)?)));
    let records = records.filter(|&(.., definition)| at.mapper(definition, "default").is_none()).collect_vec();
    let Some((_, first, _)) = records.first() else { return Ok(()) };
    let next = at.span_of(at.id + 1..at.unit().last().id).find(|node| matches!(node.class, Class::Code | Class::Omp));
    if next.is_some_and(
        |next| matches!(next.syntax(), Stmt::Association(pairs) if pairs[0].1.text.compact() == first.text.compact()),
    ) {
        return Ok(());
    }
    region.require_bound()?;
    at.require_intrinsics(&["allocated", "lbound", "ubound"])?;
    let (p, destination) = (cx.prefix(region.ids()), Destination::of(region)?);
    let deletes = region.directive.transfer() == Some(Transfer::Exit);
    let mut fix = Fix::new(reason!(
        "{} the allocatable components of {} too",
        if deletes { "deleted" } else { "updated" },
        listed(records.iter().map(|record| record.1))
    ));
    for &(clause, item, definition) in &records {
        require!(deletes || clause.has_at_most(Modifier::Present), "`{}` has an iterator", clause.text);
        require!(
            !holds_itself(definition, &mut Vec::new())?,
            "the type of `{item}` holds itself; update each level in a loop"
        );
        require_repeatable(at, item)?;
        let whole = format!("{p}record");
        let indices = (1..=at.rank_of(item)?).map(|dimension| format!("{p}at{dimension}")).collect_vec();
        let element = if indices.is_empty() { whole.clone() } else { format!("{whole}({})", indices.join(", ")) };
        let mut frame = Frame::associate([(&whole, item)]);
        let designator = at.designator(item)?;
        if designator.last().entity.has(Attributes::ALLOCATABLE | Attributes::POINTER) {
            frame = frame.holding(Frame::when(has_data(at, designator.last(), designator.last().name)?));
        }
        frame = frame.holding(Frame::block(Declarations::default().variables("integer", &indices)));
        for (dimension, index) in indices.iter().enumerate().rev() {
            let dimension = dimension + 1;
            frame = frame.holding(Frame::repeat(format!(
                "do {index} = lbound({whole}, {dimension}), ubound({whole}, {dimension})"
            )));
        }
        let mut updates = String::new();
        for part in components(at, definition)?.iter().filter(|part| !part.has(Attributes::POINTER)) {
            let name = format!("{element}%{}", part.name);
            let directive = |words: String| [words].into_iter().chain(destination.clauses()).join(" ");
            let update = match deletes {
                true => Frame::associate([(format!("{p}data"), &name)])
                    .around(directive(format!("!$omp target exit data map(delete: {p}data)"))),
                false => directive(format!("!$omp target update {}({name})", clause.name)) + "\n",
            };
            if part.has(Attributes::ALLOCATABLE) {
                updates += &Frame::when(format!("allocated({name})")).around(update);
            } else if part.lifecycle()?.allocatables {
                updates += &update;
            }
        }
        fix.after(at, only_with_openmp(frame.around(updates)));
    }
    make_synchronous(&mut fix, region);
    cx.propose(at, fix)
}

/// Whether allocatable components lead from a type back to one on the way there.
fn holds_itself<'a>(definition: Node<'a>, path: &mut Vec<Node<'a>>) -> Proof<bool> {
    if path.contains(&definition) {
        return Ok(true);
    }
    path.push(definition);
    let parts = definition.own_components()?.into_iter().filter(|part| !part.has(Attributes::POINTER));
    for inner in parts.map(|part| part.derived_type()).chain([definition.parent_type()]) {
        if inner?.map(|inner| holds_itself(inner, path)).transpose()? == Some(true) {
            return Ok(true);
        }
    }
    path.pop();
    Ok(false)
}

/// flang cannot resolve a mapper's name in `target update`, so the clause gets the mapper's own items.
fn expand_mapper(cx: &Context, region: Region, clause: &Clause) -> Proof<()> {
    let (at, mut parts) = (region.node, Vec::new());
    let name = clause.mapper().ok_or_else(|| reason!("`{}` has more modifiers than its mapper", clause.text))?;
    for item in clause.items() {
        let record = expression(item).filter(|record| at.is_scalar(record) == Ok(true));
        let definition = record.and_then(|record| at.designator(&record).ok()?.last().entity.derived_type().ok()?);
        let found = definition.and_then(|definition| at.mapper(definition, name.lower()));
        let (mapper, variable) =
            found.ok_or_else(|| reason!("`{item}` is an array, or its mapper `{name}` was not found"))?;
        let way = if clause.kind == ClauseKind::To { MapType::To } else { MapType::From };
        for map in mapper.directive().maps().filter(|map| [way, MapType::ToFrom].contains(&map.map_type)) {
            require!(
                !map.has(Modifier::Mapper) && !map.has(Modifier::Iterator),
                "the mapper `{name}` has modifiers of its own"
            );
            for part in map.clause.items() {
                let (text, start) = (part.lower(), part.span().start);
                let uses = name_spans(text).filter(|span| text[span.clone()] == *variable.lower());
                parts.push(spliced(part, uses.map(|span| (start + span.start..start + span.end, item.to_string()))));
            }
        }
    }
    let mut fix = Fix::new(reason!("spelled out the mapper `{name}`"));
    match parts.is_empty() {
        true => take_out(&mut fix, region, &clause.items().iter().collect_vec()),
        false => _ = fix.splice(at, clause.text.span(), format!("{}({})", clause.name, parts.join(", "))),
    }
    cx.propose(at, fix)
}
