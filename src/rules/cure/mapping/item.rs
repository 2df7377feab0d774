//! A list item that leads through components, such as `q(i)%vf(j)%sf`.

use itertools::Itertools;

use crate::codegen::{Frame, remove_clause};
use crate::edit::Fix;
use crate::message::{Proof, require};
use crate::omp::{ClauseKind, Leaf, Map};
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
            let expr = item.lower().contains('%').then(|| expression(&item))??;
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
    for map in region.directive().maps() {
        let moves = |own: &&Fragment| items.iter().any(|item| item.expr.text.span() == own.span());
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

/// `nowait` only allows a directive to be deferred.
pub fn make_synchronous(fix: &mut Fix, region: Region) {
    let end = region.end_node().zip(region.end.as_ref().map(|end| &end.1));
    for (node, directive) in [(region.node, region.directive())].into_iter().chain(end) {
        directive.clauses_of(ClauseKind::Nowait).for_each(|clause| remove_clause(fix, node, clause));
    }
}

/// Whether flang reaches a part through a descriptor.
fn has_descriptor(part: &Part) -> bool {
    let entity = &part.entity;
    entity.has(Attributes::ALLOCATABLE | Attributes::POINTER)
        || entity.category() == Ok(Category::Polymorphic)
        || entity.explicit_bounds().is_none() && entity.rank() != Ok(0)
}

/// The item's allocatable and pointer components, from the outermost.
pub fn indirect_components<'d, 'a, 'e>(item: &'d Designator<'a, 'e>) -> impl Iterator<Item = &'d Part<'a, 'e>> {
    item.parts[1..].iter().filter(|part| has_descriptor(part))
}

/// The record that holds a component.
pub fn parent<'e>(component: &Part<'_, 'e>) -> Option<&'e Expr> {
    if let ExprKind::Member(parent, _) = &component.name.kind { Some(parent) } else { None }
}

/// The last record that the item reaches through a descriptor and then takes a component of. flang applies the
/// clause to all of that record.
pub fn indirect_parent<'e>(at: Node, item: &'e Expr) -> Option<&'e Expr> {
    let parts = at.designator(item).ok()?.parts;
    let (_, next) = parts.iter().tuple_windows().filter(|(part, _)| has_descriptor(part)).last()?;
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
        && has_descriptor(last)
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

/// Which device a directive works on, and whether it does. Code that is added beside it must do the same.
pub struct Destination {
    pub device: Option<Fragment>,
    pub condition: Option<Fragment>,
}

impl Destination {
    pub fn of(region: Region) -> Proof<Self> {
        let mut conditions = region.directive.clauses_of(ClauseKind::If);
        let condition = conditions
            .find(|clause| matches!(clause.construct(), None | Some(Leaf::Target | Leaf::TargetData | Leaf::Transfer)));
        let [device, condition] = [region.directive.clause(ClauseKind::Device), condition].map(|clause| clause?.expr());
        for expr in device.iter().chain(&condition) {
            require_repeatable(region.node, expr)?;
        }
        Ok(Self { device: device.map(|expr| expr.text.clone()), condition: condition.map(|expr| expr.text.clone()) })
    }

    pub fn clauses(&self) -> Vec<String> {
        let clauses = [("device", &self.device), ("if", &self.condition)];
        clauses.iter().filter_map(|(name, value)| Some(format!("{name}({})", value.as_ref()?))).collect()
    }

    /// With a further condition.
    pub fn clauses_if(&self, test: &str) -> Vec<String> {
        let condition = self.condition.as_ref().map_or(test.to_owned(), |own| format!("({own}) .and. {test}"));
        Self { device: self.device.clone(), condition: Some(Fragment::new(&condition)) }.clauses()
    }
}

pub fn require_repeatable(at: Node, expr: &Expr) -> Proof<()> {
    let has_effects = at.effects_of(expr).may_have_side_effects();
    require!(!has_effects, "`{expr}` calls a function that may have side effects");
    Ok(())
}
