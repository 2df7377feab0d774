//! A list item that leads through components, such as `q(i)%vf(j)%sf`.

use itertools::Itertools;

use crate::codegen::{Frame, make_synchronous, remove_items, require_repeatable};
use crate::edit::Fix;
use crate::message::Proof;
use crate::omp::{Clause, ClauseKind, Map, Transfer};
use crate::sema::{Attributes, Designator, Entity, Node, Part, Region};
use crate::syntax::{Category, Expr, ExprKind, Fragment, expression};

pub struct Item<'a> {
    /// The directive.
    at: Node<'a>,
    pub map: Map<'a>,
    pub expr: Expr,
    /// The variable that it starts with.
    pub variable: Entity<'a>,
}

impl<'a> Item<'a> {
    /// Those in a directive's `map` clauses whose types are known.
    pub fn all(region: Region<'a>) -> Vec<Self> {
        let at = region.node;
        let resolve = |map: &Map<'a>, item: &Fragment| {
            let expr = item.lower().contains('%').then(|| expression(item))??;
            let variable = at.designator(&expr).ok()?.parts.swap_remove(0).entity;
            Some(Self { at, map: map.clone(), expr, variable })
        };
        let maps = region.directive().maps();
        maps.flat_map(|map| map.clause.items().iter().filter_map(move |item| resolve(&map, item))).collect()
    }

    pub fn designator(&self) -> Proof<Designator<'a, '_>> {
        self.at.designator(&self.expr)
    }

    /// An associate name may stand for such a variable too.
    pub fn may_be_declare_target(&self) -> bool {
        self.variable.is_associate_name() || self.variable.is_declare_target() != Some(false)
    }

    pub fn require_repeatable(&self) -> Proof<()> {
        require_repeatable(self.at, &self.expr)
    }
}

/// Moves items into a `map` clause of their own, which `change` derives from the one that they are in.
pub fn retype<'a>(fix: &mut Fix, region: Region<'a>, items: &[&Item], change: impl Fn(Map<'a>) -> Map<'a>) {
    respell(fix, region, &items.iter().map(|item| &item.expr.text).collect_vec(), change);
}

/// The same for any items, given by their text.
pub fn respell<'a>(fix: &mut Fix, region: Region<'a>, items: &[&Fragment], change: impl Fn(Map<'a>) -> Map<'a>) {
    for map in region.directive().maps() {
        let moves = |own: &&Fragment| items.iter().any(|item| item.span() == own.span());
        let (moved, others): (Vec<_>, Vec<_>) = map.clause.items().iter().partition(moves);
        if let Some(changed) = change(map.clone()).respelled(&moved) {
            fix.splice(
                region.node,
                map.clause.text.span(),
                [changed].into_iter().chain(map.respelled(&others)).join(" "),
            );
        }
    }
}

/// The item's allocatable and pointer components, from the outermost.
pub fn indirect_components<'d, 'a, 'e>(item: &'d Designator<'a, 'e>) -> impl Iterator<Item = &'d Part<'a, 'e>> {
    item.parts[1..].iter().filter(|part| part.entity.has_descriptor())
}

/// The record that holds a component.
pub fn parent<'e>(component: &Part<'_, 'e>) -> Option<&'e Expr> {
    if let ExprKind::Member(parent, _) = &component.name.kind { Some(parent) } else { None }
}

/// The last record that the item reaches through a descriptor and then takes a component of. flang applies the
/// clause to all of that record.
pub fn indirect_parent<'e>(at: Node, item: &'e Expr) -> Option<&'e Expr> {
    let parts = at.designator(item).ok()?.parts;
    let (_, next) = parts.iter().tuple_windows().filter(|(part, _)| part.entity.has_descriptor()).last()?;
    parent(next).filter(|parent| at.is_scalar(parent) == Ok(true))
}

/// The test that an allocatable or pointer component has data.
pub fn has_data(at: Node, component: &Part, name: impl std::fmt::Display) -> Proof<String> {
    let inquiry = if component.entity.has(Attributes::POINTER) { "associated" } else { "allocated" };
    at.require_intrinsics(&[inquiry])?;
    Ok(format!("{inquiry}({name})"))
}

/// Whether an item is an allocatable or pointer component, or a section of one, that holds no further addresses.
pub fn is_plain_data(item: &Designator) -> bool {
    let last = item.last();
    item.parts.len() > 1
        && last.entity.has_descriptor()
        && item.substring.is_none()
        && last.entity.lifecycle().is_ok_and(|inner| !inner.pointers && !inner.allocatables)
        && last.entity.category() != Ok(Category::Polymorphic)
}

/// A section at the start of an array. flang rejects an empty section whose bounds are constants.
pub fn no_elements(at: Node, array: &str, rank: usize) -> Proof<String> {
    at.require_intrinsics(&["lbound"])?;
    Ok(format!(
        "{array}({})",
        (1..=rank).map(|dim| format!("lbound({array}, {dim}):lbound({array}, {dim}) - 1")).join(", ")
    ))
}

/// Runs a directive in which `alias` names `selector`, if the item's last component has data.
pub fn with_data(at: Node, item: &Designator, selector: &Expr, alias: &str, directive: &str) -> Proof<String> {
    let has_data = has_data(at, item.last(), item.last().name)?;
    let frame = Frame::when(has_data).holding(Frame::associate([(alias, selector)])).only_with_openmp();
    Ok(frame.around(directive).trim_end().to_owned())
}

/// The items of a `target update` that are understood, each with its clause.
pub fn updated_items(region: Region<'_>) -> Vec<(&Clause, Expr)> {
    let is_update = region.directive.transfer() == Some(Transfer::Update);
    let clauses = region.directive().clauses.iter();
    let motions = clauses.filter(|clause| is_update && matches!(clause.kind, ClauseKind::To | ClauseKind::From));
    let items =
        motions.flat_map(|clause| clause.items().iter().filter_map(move |item| Some((clause, expression(item)?))));
    items.filter(|(_, item)| region.node.designator(item).is_ok()).collect()
}

/// Takes items out of a directive that moves data, which goes if it has no others.
pub fn take_out(fix: &mut Fix, region: Region, items: &[&Fragment]) {
    const LISTS: [ClauseKind; 5] =
        [ClauseKind::To, ClauseKind::From, ClauseKind::Map, ClauseKind::UseDeviceAddr, ClauseKind::UseDevicePtr];
    let goes = |item: &Fragment| items.iter().any(|taken| taken.span() == item.span());
    if LISTS.into_iter().flat_map(|kind| region.directive.items(kind)).all(|item| goes(&item)) {
        region.directive_and_end().for_each(|directive| _ = fix.delete(directive));
    } else {
        LISTS.into_iter().for_each(|kind| remove_items(fix, region, kind, goes));
        make_synchronous(fix, region);
    }
}
