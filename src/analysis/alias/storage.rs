//! The storage that a designator may name, described so that it can be carried from a callee to its caller.

use std::ops::RangeInclusive;

use crate::sema::{Attributes, Entity, Node, Role};
use crate::syntax::{Construct, Expr, ExprKind};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Storage {
    /// The qualified name of the scope that declares the variable.
    pub scope: String,
    pub name: String,
    /// The variable's subscripts, and then each component with its own.
    levels: Vec<Level>,
    exposure: Exposure,
    /// A scalar at a constant offset in its variable. LLVM compares such addresses before it looks at tags.
    is_fixed_scalar: bool,
    /// A subscript is not constant, or a pointer is moved, so it may be other storage the next time.
    pub moves: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Level {
    component: String,
    /// The values that each can have.
    subscripts: Vec<RangeInclusive<i64>>,
}

/// How storage can be reached under another name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Exposure {
    Alone,
    Target,
    Equivalenced,
    Pointee,
    /// Device code assigns the pointer.
    MovedPointee,
}

/// Places that go deeper are cut here, which makes them larger.
const MAX_LEVELS: usize = 8;

impl Storage {
    /// A whole variable of a scope, of which nothing else is known.
    pub fn whole(scope: String, name: &str, is_scalar: bool) -> Self {
        let (name, levels) = (name.to_owned(), vec![Level::default()]);
        Self { scope, name, levels, exposure: Exposure::Alone, is_fixed_scalar: is_scalar, moves: false }
    }

    /// `None` unless the expression is a variable. `moved` holds the names in the pointer assignments around.
    pub fn of(at: Node, expr: &Expr, moved: &[&str]) -> Option<Self> {
        let base = at.variable(expr.base()?).ok().filter(|base| !base.has(Attributes::PARAMETER))?;
        let scope = if base.has(Attributes::COMMON) { String::new() } else { base.scope.qualified_name() };
        let mut place = Self::whole(scope, base.name.lower(), false);
        match at.designator(expr) {
            Ok(designator) => {
                place.levels.clear();
                place.is_fixed_scalar = designator.rank(at) == Ok(0) && designator.last().entity.is_number();
                for part in &designator.parts {
                    let subscripts = part.subscripts.unwrap_or_default();
                    let component = if place.levels.is_empty() { "" } else { part.entity.name.lower() };
                    let ranges = subscripts.iter().map(|subscript| values(at, subscript)).collect();
                    place.moves |= subscripts.iter().any(|subscript| !is_constant(at, subscript));
                    place.is_fixed_scalar &= !part.entity.has(Attributes::POINTER | Attributes::ALLOCATABLE)
                        && (subscripts.is_empty() || part.entity.constant_bounds().is_some());
                    place.exposure = place.exposure.max(exposure(&part.entity, moved.contains(&base.name.lower())));
                    place.levels.push(Level { component: component.to_owned(), subscripts: ranges });
                }
            }
            // It is a function reference, or a component of a type that was not found.
            Err(_) if base.rank() == Ok(0) && !expr.text.lower().contains('%') => return None,
            Err(_) => place.moves = true,
        }
        place.moves |= place.exposure == Exposure::MovedPointee;
        place.is_fixed_scalar &= !place.moves;
        match &base.symbol.role {
            Role::Alias(selector) => Some(place.within(&Self::of(base.scope, selector, moved)?, false)),
            _ => Some(place),
        }
    }

    /// This part of a dummy, as a part of its actual argument. An array dummy may run on from an element.
    pub fn within(&self, actual: &Self, runs_on: bool) -> Self {
        let mut levels = actual.levels.clone();
        if let Some(last) = levels.last_mut().filter(|_| runs_on) {
            last.subscripts.clear();
        }
        levels.extend(self.levels.iter().skip(1).cloned());
        levels.truncate(MAX_LEVELS);
        // A TARGET dummy says nothing about its actual argument.
        let own = if self.exposure >= Exposure::Pointee { self.exposure } else { Exposure::Alone };
        Self {
            levels,
            exposure: actual.exposure.max(own),
            is_fixed_scalar: self.is_fixed_scalar && actual.is_fixed_scalar,
            moves: self.moves || actual.moves,
            ..actual.clone()
        }
    }

    pub fn is_pointee(&self) -> bool {
        self.exposure >= Exposure::Pointee
    }

    /// Whether it can be the storage of a variable with another name.
    pub fn borrows_storage(&self) -> bool {
        self.exposure > Exposure::Target
    }

    pub fn has_other_names(&self) -> bool {
        self.exposure != Exposure::Alone
    }

    /// Whether the two may overlap without LLVM's seeing it. In the repeats of one call, a pointer that device
    /// code does not assign is taken to be apart from the other arguments, as it must be in each of them.
    pub fn may_overlap_unseen(&self, other: &Self, in_one_call: bool) -> bool {
        let (least, most) = (self.exposure.min(other.exposure), self.exposure.max(other.exposure));
        if (&self.scope, &self.name) == (&other.scope, &other.name) && !self.is_apart_from(other) {
            return !(self.is_fixed_scalar && other.is_fixed_scalar);
        }
        match most {
            Exposure::Alone | Exposure::Target => false,
            Exposure::Equivalenced => least == most && self.name != other.name,
            Exposure::Pointee => least != Exposure::Alone && !in_one_call,
            Exposure::MovedPointee => least != Exposure::Alone,
        }
    }

    /// The variable's subscripts, by dimension: `None` for one that is not a single constant.
    pub fn constant_subscripts(&self) -> impl Iterator<Item = Option<i64>> {
        self.levels[0].subscripts.iter().map(|values| (values.start() == values.end()).then_some(*values.start()))
    }

    fn is_apart_from(&self, other: &Self) -> bool {
        self.levels.iter().zip(&other.levels).any(|(one, other)| {
            let mut pairs = one.subscripts.iter().zip(&other.subscripts);
            one.component != other.component || pairs.any(|(a, b)| a.end() < b.start() || b.end() < a.start())
        })
    }
}

/// A range that holds every value of a subscript.
fn values(at: Node, subscript: &Expr) -> RangeInclusive<i64> {
    let [least, most] = match &subscript.kind {
        ExprKind::Range(parts) => {
            let [first, last, stride] = parts.each_ref().map(|part| part.as_ref().and_then(|part| at.integer(part)));
            match if parts[2].is_some() { stride } else { Some(1) } {
                Some(1..) => [first, last],
                Some(_) => [last, first],
                None => [None, None],
            }
        }
        _ => [at.integer(subscript); 2],
    };
    least.unwrap_or(i64::MIN)..=most.unwrap_or(i64::MAX)
}

fn is_constant(at: Node, subscript: &Expr) -> bool {
    match subscript.kind {
        ExprKind::Range(_) => subscript.children().iter().all(|bound| at.integer(bound).is_some()),
        _ => at.integer(subscript).is_some(),
    }
}

fn exposure(entity: &Entity, is_moved: bool) -> Exposure {
    match entity.has(Attributes::POINTER) {
        true if is_moved => Exposure::MovedPointee,
        true => Exposure::Pointee,
        false if entity.has(Attributes::EQUIVALENCE) => Exposure::Equivalenced,
        false if entity.has(Attributes::TARGET) => Exposure::Target,
        false => Exposure::Alone,
    }
}

/// Whether a variable has one address for the whole run.
pub fn is_global(entity: &Entity) -> bool {
    entity.has(Attributes::SAVE | Attributes::COMMON)
        || entity.symbol.value.is_some()
        || [Construct::Module, Construct::Program, Construct::File].iter().any(|&unit| entity.scope.opens(unit))
}
