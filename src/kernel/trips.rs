//! How often a DO loop can run.

use rustc_hash::FxHashSet;

use super::certain::certain_accesses;
use super::loops::Loop;
use super::site::Site;
use crate::analysis::{Access, Affine, Effects, Place};
use crate::omp::ClauseKind;
use crate::sema::{Attributes, Node, Region, Spelling};
use crate::source::Class;
use crate::syntax::{Counter, Head};

#[derive(Clone, Copy)]
pub enum Trips {
    Constant(i64),
    /// The bounds are variables, but the index stays in this range.
    Within(i64, i64),
}

impl Trips {
    /// For a loop of the site.
    pub fn of(site: &Site, this: Loop) -> Option<Self> {
        *this.header.fact(|| Self::work_out(site, this))
    }

    fn work_out(site: &Site, this: Loop) -> Option<Self> {
        let Loop { header, counter } = this;
        let step = counter.step.as_ref().map_or(Some(1), |step| header.integer(step))?;
        match (header.integer(&counter.first), header.integer(&counter.last)) {
            (Some(_), Some(_)) => this.constant_trips().map(Self::Constant),
            (first, last) if step == 1 => {
                let (low, high) = index_range(header, counter).filter(|_| can_test_bounds(site, header, counter))?;
                Some(Self::Within(low.max(first.unwrap_or(low)), high.min(last.unwrap_or(high))))
            }
            _ => None,
        }
    }

    pub fn most(self) -> i64 {
        match self {
            Self::Constant(count) => count,
            Self::Within(low, high) => high.saturating_sub(low).saturating_add(1).max(0),
        }
    }
}

/// The values of the index for which the subscripts that every iteration evaluates are within their bounds.
fn index_range(header: Node, counter: &Counter) -> Option<(i64, i64)> {
    let mut range: Option<(i64, i64)> = None;
    for (node, access) in certain_accesses(header) {
        let Ok(designator) = node.designator(access.designator) else { continue };
        for part in designator.parts.iter().filter(|part| !part.entity.has(Attributes::DUMMY)) {
            let bounds = part.entity.constant_bounds().unwrap_or_default();
            for (subscript, (low, high)) in part.subscripts.unwrap_or_default().iter().zip(bounds) {
                let offset = Affine::new(node, subscript)
                    .and_then(|value| value.minus(&Affine::term(counter.index.text.lower().into())));
                if let Some(offset) = offset.and_then(|offset| i64::try_from(offset).ok()) {
                    let (low, high) = (low.saturating_sub(offset), high.saturating_sub(offset));
                    range = Some(range.map_or((low, high), |(least, most)| (least.max(low), most.min(high))));
                }
            }
        }
    }
    range
}

/// Whether the bounds give the same values in each iteration, and nothing reads the index's value after the loop.
fn can_test_bounds<'a>(site: &Site, header: Node<'a>, counter: &Counter) -> bool {
    let index = counter.index.text.lower();
    let place = |at: Node<'a>, access: &Access| {
        at.designator(access.designator).ok().map(|own| Place::new(at, &own, Spelling::NamesOnly).without_subscripts())
    };
    let read: Vec<_> = counter.bounds().flat_map(|bound| header.effects_of(bound).accesses).collect();
    let changes_bounds = |node: Node<'a>| {
        let effects = node.effects();
        let overlap = |write: &Access, read: &Access| match place(node, write).zip(place(header, read)) {
            Some((write, read)) => write.overlaps(&read),
            None => write.name.lower() == read.name.lower(),
        };
        let mut writes = effects.writes();
        effects.may_have_side_effects() || writes.any(|write| read.iter().any(|read| overlap(write, read)))
    };
    let is_hidden_by =
        |kernel: Region| !kernel.directive.lists(ClauseKind::Map, index) && !kernel.has_clause(ClauseKind::Defaultmap);
    let may_alias = |access: &Access| {
        header
            .variable(access.name)
            .is_ok_and(|variable| variable.has(Attributes::POINTER | Attributes::TARGET | Attributes::EQUIVALENCE))
    };
    let is_steady = |effects: Effects| effects.calls_only_intrinsics() && !effects.accesses.iter().any(may_alias);
    let is_private = site.kernel().is_some_and(is_hidden_by)
        || header
            .variable(&counter.index.text)
            .is_ok_and(|variable| variable.is_local() && site.ids.end > header.unit().last().id);
    matches!(header.last().head(), Head::End(_))
        && is_private
        && header.require_understood(header.id..header.last().id).is_ok()
        && counter.bounds().all(|bound| is_steady(header.effects_of(bound)))
        && !header.inside().filter(|node| node.class == Class::Code).any(changes_bounds)
        && !site.anchor.fact(|| StrayIndices::of(site)).0.contains(index)
}

/// The DO indices of a site that it also uses outside their own loops.
struct StrayIndices(FxHashSet<Box<str>>);

impl StrayIndices {
    fn of(site: &Site) -> Self {
        let indices: FxHashSet<_> = site.statements().filter_map(Node::as_loop).map(Loop::index).collect();
        let mut strays = FxHashSet::default();
        for node in site.statements().filter(|node| node.head() != Head::Specification) {
            let is_in_own_loop = |name: &str| {
                node.enclosing_loops()
                    .chain(node.as_loop().filter(|_| !node.reads(name)))
                    .any(|own| own.index() == name)
            };
            strays.extend(
                node.used_names().filter(|name| indices.contains(name) && !is_in_own_loop(name)).map(Box::from),
            );
        }
        Self(strays)
    }
}
