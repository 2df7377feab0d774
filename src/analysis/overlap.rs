//! Whether two references can touch the same memory, and in which iterations of a loop nest.

use super::affine::Affine;
use super::bound::Bound;
use crate::sema::{Attributes, Designator, Entity, Node, Role, Spelling};
use crate::syntax::{Category, Construct, ExprKind};

/// The memory that a designator names.
#[derive(Clone)]
pub struct Place<'a> {
    /// The variable and its components, with their subscripts. One that is absent or `None` may have any value.
    pub parts: Vec<(Entity<'a>, Vec<Option<Bound>>)>,
}

/// How a read relates to a write in the same loop nest.
#[derive(Clone, Debug)]
pub enum Dependence {
    Independent,
    /// For each loop, how many iterations after the read its element is written. If that is not a number, only
    /// its sign counts.
    Distances(Vec<Bound>),
    /// Parts of one array, in no order that is known.
    Tangled,
    /// Only their addresses can tell.
    Aliased,
}

impl Dependence {
    pub fn exists(&self) -> bool {
        !matches!(self, Self::Independent)
    }

    /// Whether it can join two different iterations.
    pub fn is_carried(&self) -> bool {
        match self {
            Self::Distances(distances) => distances.iter().any(|distance| distance.number() != Some(0)),
            _ => self.exists(),
        }
    }
}

impl<'a> Place<'a> {
    /// `at` is the statement that holds the designator.
    pub fn new(at: Node<'a>, designator: &Designator<'a, '_>, spelling: Spelling) -> Self {
        let parts = designator.parts.iter().map(|part| {
            let subscripts = part.subscripts.unwrap_or_default().iter().map(|subscript| {
                let is_one = !matches!(subscript.kind, ExprKind::Range(_)) && at.is_scalar(subscript) == Ok(true);
                is_one.then(|| Bound::new(at, subscript, spelling)).flatten()
            });
            (part.entity.clone(), subscripts.collect())
        });
        Self { parts: parts.collect() }
    }

    pub fn variable(&self) -> &Entity<'a> {
        &self.parts[0].0
    }

    pub fn without_subscripts(&self) -> Self {
        Self { parts: self.parts.iter().map(|(entity, _)| (entity.clone(), Vec::new())).collect() }
    }

    /// With the selector in place of an associate name. Subscripts are dropped: their values may have changed.
    fn resolved(&self) -> Self {
        let selected = match &self.variable().symbol.role {
            Role::Alias(selector) => self.variable().scope.designator(selector).ok(),
            _ => None,
        };
        let Some(selected) = selected else { return self.clone() };
        let entities = selected.parts.into_iter().map(|part| part.entity);
        let entities = entities.chain(self.parts[1..].iter().map(|part| part.0.clone()));
        Self { parts: entities.map(|entity| (entity, Vec::new())).collect() }.resolved()
    }

    fn last_pointer(&self) -> Option<usize> {
        self.parts.iter().rposition(|(entity, _)| entity.has(Attributes::POINTER))
    }

    /// Whether a pointer leads to it. An associate name that is still unresolved may stand for a pointer function.
    pub fn is_through_pointer(&self) -> bool {
        let resolved = self.resolved();
        let is_function = |at: Node, selector| at.effects_of(selector).calls_procedure();
        resolved.last_pointer().is_some()
            || matches!(&resolved.variable().symbol.role, Role::Alias(selector) if is_function(resolved.variable().scope, selector))
    }

    pub fn can_be_pointed_to(&self) -> bool {
        self.is_through_pointer() || self.resolved().variable().has(Attributes::TARGET)
    }

    /// Whether a procedure can reach it without having it as an argument.
    pub fn is_visible_to(&self, procedure: Node) -> bool {
        let resolved = self.resolved();
        let variable = resolved.variable();
        self.can_be_pointed_to()
            || variable.scope.opens(Construct::Module)
            || variable.has(Attributes::COMMON | Attributes::EQUIVALENCE)
            || procedure.ancestors().any(|host| host == variable.scope)
    }

    /// Whether the two can share memory although they are reached by different names.
    fn may_alias(&self, other: &Self) -> bool {
        let [one, two] = [self.variable(), other.variable()];
        let shares_storage = |a: &Entity, b: &Entity| {
            (a.has(Attributes::EQUIVALENCE) && b.has(Attributes::EQUIVALENCE | Attributes::COMMON))
                || (a.has(Attributes::COMMON) && b.has(Attributes::COMMON) && a.scope != b.scope)
        };
        let is_elsewhere = |place: &Self| {
            place.is_through_pointer()
                || (one != two && place.variable().symbol.attributes.contains(Attributes::DUMMY | Attributes::TARGET))
        };
        let categories = [self, other].map(|place| place.parts[place.parts.len() - 1].0.category());
        let is_plain = |category: &_| matches!(category, Ok(Category::Integer | Category::Real | Category::Logical));
        let types_differ = categories[0] != categories[1] && categories.iter().all(is_plain);
        (one != two && (shares_storage(one, two) || shares_storage(two, one)))
            || (!types_differ
                && self.can_be_pointed_to()
                && other.can_be_pointed_to()
                && (is_elsewhere(self) || is_elsewhere(other)))
    }

    /// Whether any element can belong to both.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.dependence(other, &[], &[]).exists()
    }

    /// For a place that a nest writes, at most once for each element. `loops` are the nest's indices, and `inner`
    /// the other variables that change in it.
    pub fn dependence(&self, read: &Self, loops: &[String], inner: &[String]) -> Dependence {
        if self.variable() != read.variable() {
            let (write, read) = (self.resolved(), read.resolved());
            return match write.variable() == read.variable() {
                true if write.overlaps(&read) => Dependence::Aliased,
                false if write.may_alias(&read) => Dependence::Aliased,
                _ => Dependence::Independent,
            };
        }
        let common = self.parts.iter().zip(&read.parts).take_while(|(one, other)| one.0 == other.0).count();
        let pairs = |parts: std::ops::Range<usize>| {
            parts.flat_map(|at| {
                let rank = self.parts[at].0.rank().unwrap_or(1);
                (0..rank).map(move |number| {
                    let subscript = |place: &'_ Self| place.parts[at].1.get(number).cloned().flatten();
                    subscript(self).zip(subscript(read))
                })
            })
        };
        let varies = |form: &Affine| loops.iter().chain(inner).any(|index| form.mentions(index));
        if let Some(pointer) = self.last_pointer().max(read.last_pointer()) {
            let is_fixed =
                |pair: Option<(Bound, Bound)>| pair.is_some_and(|(a, b)| a.form == b.form && !varies(&a.form));
            let is_same_pointer = pointer < common && pairs(0..pointer).all(is_fixed);
            if !is_same_pointer && self.may_alias(read) {
                return Dependence::Aliased;
            }
        }
        if common < self.parts.len().min(read.parts.len()) {
            return Dependence::Independent;
        }
        let mut distances = vec![None; loops.len()];
        let mut is_identical = common == self.parts.len();
        for pair in pairs(0..common) {
            let Some((written, read)) = pair else {
                is_identical = false;
                continue;
            };
            let offset = read - &written;
            is_identical &= offset.number() == Some(0);
            let mut indices = loops.iter().enumerate().filter(|(_, index)| written.form.mentions(index));
            match (indices.next(), indices.next(), offset.number()) {
                (None, _, Some(number)) if number != 0 => return Dependence::Independent,
                (Some((at, index)), None, number) if !varies(&offset.form) => {
                    let Some(stride) = written.form.factor(index).and_then(|stride| i64::try_from(stride).ok()) else {
                        continue;
                    };
                    distances[at] = Some(match number {
                        Some(number) if number % stride != 0 => return Dependence::Independent,
                        Some(number) => (number / stride).into(),
                        None => offset.times(&stride.signum().into()),
                    });
                }
                _ => {}
            }
        }
        match distances.into_iter().collect() {
            _ if is_identical => Dependence::Distances(vec![0.into(); loops.len()]),
            Some(distances) => Dependence::Distances(distances),
            None => Dependence::Tangled,
        }
    }
}
