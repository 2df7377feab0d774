//! Turns the part of a `target data` that flang gets wrong into `enter data` and `exit data`.

use itertools::Itertools;

use super::item::{Item, indirect_components};
use crate::codegen::{Destination, Frame, into_one_arm, remove_items};
use crate::edit::{Fix, spliced};
use crate::message::Proof;
use crate::omp::{Clause, ClauseKind, Leaf, MapType, Modifier};
use crate::rules::context::Context;
use crate::sema::{Attributes, Region};
use crate::syntax::{Expr, ExprKind, Fragment, expression};

/// `target data` neither attaches nor frees what it reaches from a `declare target` variable. `enter data` and
/// `exit data` do.
pub fn enter_and_exit(cx: &Context, region: Region, items: &[Item]) -> Proof<Option<Fix>> {
    let is_affected = |item: &&Item| {
        region.has(Leaf::TargetData)
            && item.may_be_declare_target()
            && item.designator().is_ok_and(|designator| indirect_components(&designator).next().is_some())
    };
    let variables = items.iter().filter(is_affected).map(|item| item.expr.text.base_name()).collect_vec();
    if variables.is_empty() {
        return Ok(None);
    }
    region.require_bound()?;
    if let Some(fix) = into_one_arm(region)? {
        return Ok(Some(fix));
    }
    let (at, last) = (region.node, region.last_node());
    let moves = |item: &Fragment| variables.contains(&item.base_name());
    let destination = Destination::of(region)?;
    let (mut fix, mut fixed) =
        (Fix::new("mapped components with `enter data` and `exit data`"), Fixed::new(cx, region));
    let (mut enter, mut exit) = (Vec::new(), Vec::new());
    for map in region.directive().maps() {
        let moved = map.clause.items().iter().filter(|item| moves(item)).filter_map(expression);
        let moved = moved.map(|item| fixed.item(&item)).collect_vec();
        let [sends, fetches] = [MapType::To, MapType::From].map(|way| [way, MapType::ToFrom].contains(&map.map_type));
        enter.extend(map.clone().with_type(if sends { MapType::To } else { MapType::Alloc }).respelled(&moved));
        exit.extend(
            map.without(Modifier::Close)
                .with_type(if fetches { MapType::From } else { MapType::Release })
                .respelled(&moved),
        );
    }
    let mut value = |clause: &Option<Fragment>| Some(Fragment::new(&fixed.value(&expression(clause.as_ref()?)?)));
    let clauses =
        Destination { device: value(&destination.device), condition: value(&destination.condition) }.clauses();
    let [enter, exit] = [("enter", enter), ("exit", exit)]
        .map(|(way, maps)| format!("!$omp target {way} data {}", maps.iter().chain(&clauses).join(" ")));
    fix.enclose(at, last, &Frame::associate(fixed.pairs).only_with_openmp().first(enter).last(exit));
    let stays = |clause: &Clause| {
        !(clause.kind == ClauseKind::If
            || clause.kind == ClauseKind::Device
            || clause.kind == ClauseKind::Map && clause.items().iter().all(moves))
    };
    match region.directive.clauses.iter().any(stays) {
        true => remove_items(&mut fix, region, ClauseKind::Map, moves),
        false => region.directive_and_end().for_each(|directive| _ = fix.delete(directive)),
    }
    Ok(Some(fix))
}

/// Names for the values at a region's start of the expressions that may change in it.
struct Fixed<'a> {
    region: Region<'a>,
    prefix: String,
    pairs: Vec<(String, String)>,
}

impl<'a> Fixed<'a> {
    fn new(cx: &Context, region: Region<'a>) -> Self {
        Self { region, prefix: cx.prefix(region.ids()), pairs: Vec::new() }
    }

    fn value(&mut self, expr: &Expr) -> String {
        let (at, effects) = (self.region.node, self.region.node.effects_of(expr));
        let stays = |name: &Fragment| {
            at.variable(name).is_ok_and(|variable| {
                variable.has(Attributes::PARAMETER) || variable.is_local() && !self.region.may_write(name.lower())
            })
        };
        if effects.calls.is_empty() && effects.accesses.iter().all(|access| stays(access.name)) {
            return expr.to_string();
        }
        let name = format!("{}start{}", self.prefix, self.pairs.len() + 1);
        self.pairs.push((name.clone(), format!("({expr})")));
        name
    }

    fn item(&mut self, item: &Expr) -> String {
        let parts = self.region.node.designator(item).map(|designator| designator.parts).unwrap_or_default();
        let subscripts = parts.iter().flat_map(|part| part.subscripts.unwrap_or_default());
        let values =
            subscripts.flat_map(|one| if matches!(one.kind, ExprKind::Range(_)) { one.children() } else { vec![one] });
        spliced(&item.text, values.map(|value| (value.text.span(), self.value(value))))
    }
}
