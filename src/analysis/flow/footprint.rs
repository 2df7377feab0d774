//! Parts of variables with affine bounds, and sets of them that are known to be written.

use crate::analysis::affine::Affine;
use crate::sema::{Entity, Node};
use crate::syntax::{Expr, ExprKind};

/// More written sections than this are forgotten, which keeps the walk linear.
const MAX_SECTIONS: usize = 512;

#[derive(Clone, PartialEq)]
pub enum Step {
    Component(String),
    Interval(Affine, Affine),
}

/// A part of a variable: the steps narrow it, from left to right.
#[derive(Clone, PartialEq)]
pub struct Footprint {
    pub variable: usize,
    pub steps: Vec<Step>,
}

impl Footprint {
    pub fn mentions(&self, name: &str) -> bool {
        self.steps
            .iter()
            .any(|step| matches!(step, Step::Interval(low, high) if low.mentions(name) || high.mentions(name)))
    }

    /// `choices` gives, for each step of the other section, steps that each hold it.
    pub fn covers(&self, variable: usize, choices: &[Vec<Step>]) -> bool {
        self.variable == variable
            && self.steps.len() <= choices.len()
            && self.steps.iter().zip(choices).all(|(step, choices)| choices.iter().any(|choice| holds(step, choice)))
    }

    /// The union, if the two differ in one interval and these touch.
    fn join(&self, other: &Self) -> Option<Self> {
        if self.variable != other.variable || self.steps.len() != other.steps.len() {
            return None;
        }
        let mut differing = (0..self.steps.len()).filter(|&at| self.steps[at] != other.steps[at]);
        let at = differing.next().filter(|_| differing.next().is_none())?;
        let (Step::Interval(low, high), Step::Interval(other_low, other_high)) = (&self.steps[at], &other.steps[at])
        else {
            return None;
        };
        let mut joined = self.clone();
        joined.steps[at] = match (other_low.minus(high), low.minus(other_high)) {
            (Some(1), _) => Step::Interval(low.clone(), other_high.clone()),
            (_, Some(1)) => Step::Interval(other_low.clone(), high.clone()),
            _ => return None,
        };
        Some(joined)
    }
}

fn holds(outer: &Step, inner: &Step) -> bool {
    match (outer, inner) {
        (Step::Interval(low, high), Step::Interval(inner_low, inner_high)) => {
            inner_low.minus(low).is_some_and(|gap| gap >= 0) && high.minus(inner_high).is_some_and(|gap| gap >= 0)
        }
        _ => outer == inner,
    }
}

pub fn is_written(written: &[Footprint], section: &Footprint) -> bool {
    let holds_it = |old: &Footprint| {
        old.steps.len() <= section.steps.len() && old.steps.iter().zip(&section.steps).all(|(a, b)| holds(a, b))
    };
    written.iter().any(|old| old.variable == section.variable && holds_it(old))
}

pub fn add(written: &mut Vec<Footprint>, mut section: Footprint) {
    if is_written(written, &section) || written.len() >= MAX_SECTIONS {
        return;
    }
    while let Some(joined) =
        written.iter().find_map(|old| old.join(&section)).filter(|joined| !is_written(written, joined))
    {
        written.push(std::mem::replace(&mut section, joined));
    }
    written.push(section);
}

/// A DO loop that visits every value from `low` to `high`, in either direction.
pub struct Sweep<'a> {
    pub index: &'a str,
    pub low: Affine,
    pub high: Affine,
}

impl Sweep<'_> {
    /// The interval over all iterations, if it moves by one in each.
    pub fn widen(&self, step: &Step) -> Option<Step> {
        let Step::Interval(low, high) = step else { return Some(step.clone()) };
        let (first, last) = match low.factor(self.index).filter(|&factor| high.factor(self.index) == Some(factor))? {
            0 => return Some(step.clone()),
            1 if low == high => (&self.low, &self.high),
            -1 if low == high => (&self.high, &self.low),
            _ => return None,
        };
        Some(Step::Interval(low.substitute(self.index, first), high.substitute(self.index, last)))
    }
}

pub fn declared_intervals(entity: &Entity) -> Vec<Step> {
    let symbolic = |side: &str, dimension: usize| Affine::term(format!("'{side} {dimension}'"));
    match entity.constant_bounds() {
        Some(bounds) => bounds.into_iter().map(|(low, high)| Step::Interval(low.into(), high.into())).collect(),
        None => (0..entity.rank().unwrap_or(0))
            .map(|at| Step::Interval(symbolic("low", at), symbolic("high", at)))
            .collect(),
    }
}

/// Exactly the elements that a subscript selects.
pub fn interval(node: Node, subscript: &Expr, whole: &Step) -> Option<Step> {
    let Step::Interval(low, high) = whole else { return None };
    let bound = |given: &Option<Box<Expr>>, default: &Affine| {
        given.as_ref().map_or(Some(default.clone()), |expr| Affine::new(node, expr))
    };
    match &subscript.kind {
        ExprKind::Range([first, last, None]) => Some(Step::Interval(bound(first, low)?, bound(last, high)?)),
        ExprKind::Range(_) => None,
        _ => Affine::new(node, subscript)
            .filter(|_| node.is_scalar(subscript) == Ok(true))
            .map(|at| Step::Interval(at.clone(), at)),
    }
}

pub fn written_steps(node: Node, target: &Expr) -> Option<Vec<Step>> {
    if target.name().is_some() {
        return Some(Vec::new());
    }
    let designator = node.designator(target).ok().filter(|designator| designator.substring.is_none())?;
    let mut steps = Vec::new();
    for (position, part) in designator.parts.iter().enumerate() {
        steps.extend((position > 0).then(|| Step::Component(part.entity.name.lower().to_owned())));
        for (dimension, whole) in declared_intervals(&part.entity).into_iter().enumerate() {
            steps.push(match part.subscripts {
                Some(subscripts) => interval(node, subscripts.get(dimension)?, &whole)?,
                None => whole,
            });
        }
    }
    Some(steps)
}
