//! Integer expressions for subscripts and extents, which can be computed with and written out again.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Add, Sub};

use super::affine::Affine;
use crate::sema::{Attributes, Entity, Node, Spelling, means_the_same};
use crate::source::words::names;
use crate::syntax::{Expr, ExprKind};

#[derive(Clone, Debug, Default)]
pub struct Bound {
    /// Each term is a valid operand.
    pub form: Affine,
    /// The values of the terms that are constant expressions.
    known: BTreeMap<String, i64>,
}

impl From<i64> for Bound {
    fn from(constant: i64) -> Self {
        Self { form: constant.into(), known: BTreeMap::new() }
    }
}

impl Bound {
    /// An operand that is not taken apart, with its value if it is a constant expression.
    pub fn term(text: String, value: Option<i64>) -> Self {
        Self { known: value.map(|value| (text.clone(), value)).into_iter().collect(), form: Affine::term(text) }
    }

    /// `None` if the expression calls a procedure.
    pub fn new(at: Node, expr: &Expr, spelling: Spelling) -> Option<Self> {
        let mut known = BTreeMap::new();
        let form = Affine::from_parts(expr, &mut |part| {
            let (value, kind) = (at.integer(part), at.type_of(part).ok().and_then(|own| own.kind_value));
            // A number has the default kind, so it cannot stand for a wider constant.
            let is_number = matches!(part.kind, ExprKind::Literal(_)) || spelling == Spelling::NamesOrValues;
            if let Some(value) = value.filter(|_| is_number && kind.is_none_or(|kind| kind <= 4)) {
                return Some(value.into());
            }
            let keeps_spelling = part.text.lower().contains(['"', '\'', '.'])
                || names(part.text.spelled()).any(|name| at.source().macros.contains_key(name));
            let text = if keeps_spelling { part.to_string() } else { part.text.compact() };
            let text = match part.kind {
                _ if kind.is_some_and(|kind| kind < 4) => format!("int({text})"),
                ExprKind::Unary(..) | ExprKind::Binary(..) => format!("({text})"),
                _ => text,
            };
            known.extend(value.map(|value| (text.clone(), value)));
            at.effects_of(part).calls_only_intrinsics().then(|| Affine::term(text))
        })?;
        Some(Self { form, known })
    }

    /// Its value, if it is written as a constant expression.
    pub fn value(&self) -> Option<i64> {
        let add = |sum: i128, (term, factor): (&String, &i128)| {
            sum.checked_add(factor.checked_mul((*self.known.get(term)?).into())?)
        };
        self.form.terms.iter().try_fold(self.form.constant, add)?.try_into().ok()
    }

    /// Its value, if it is written as a number, and so stays when the user changes a named constant.
    pub fn number(&self) -> Option<i64> {
        self.form.as_constant()?.try_into().ok()
    }

    fn plus(mut self, factor: i64, other: &Self) -> Self {
        self.known.extend(other.known.clone());
        Self { form: self.form.plus(factor.into(), &other.form), known: self.known }
    }

    pub fn times(&self, other: &Self) -> Self {
        match (self.number(), other.number()) {
            (Some(factor), _) => Self::default().plus(factor, other),
            (_, Some(factor)) => Self::default().plus(factor, self),
            _ => self.combine(other, format!("({}*{})", self.operand(), other.operand()), i64::checked_mul),
        }
    }

    /// The quotient, rounded towards zero.
    pub fn over(&self, other: &Self) -> Self {
        match other.number() {
            Some(1 | -1) => self.times(other),
            _ => self.combine(other, format!("({}/{})", self.operand(), other.operand()), i64::checked_div),
        }
    }

    /// For an extent, which is negative for some empty sections: the number of elements.
    pub fn count(&self) -> Self {
        let is_size = |(term, &factor): (&String, &i128)| factor > 0 && term.starts_with("size(");
        match self.value() {
            Some(0..) => self.clone(),
            _ if self.form.constant >= 0 && self.form.terms.iter().all(is_size) => self.clone(),
            _ => self.combine(&0.into(), format!("max(0_8, {})", self.wide()), |a, b| Some(a.max(b))),
        }
    }

    pub fn modulo(&self, other: &Self) -> Self {
        let text = format!("modulo({}, {})", self.wide(), other.wide());
        self.combine(other, text, i64::checked_rem_euclid)
    }

    fn combine(&self, other: &Self, text: String, operation: fn(i64, i64) -> Option<i64>) -> Self {
        let result = |pair: Option<(i64, i64)>| pair.and_then(|(a, b)| operation(a, b));
        match result(self.number().zip(other.number())) {
            Some(number) => number.into(),
            None => Self::term(text, result(self.value().zip(other.value()))),
        }
    }

    fn wide(&self) -> String {
        self.number().map_or_else(|| format!("int({self}, 8)"), |number| format!("{number}_8"))
    }

    fn operand(&self) -> String {
        let is_term = self.form.constant == 0 && self.form.terms.values().eq(&[1]);
        if is_term || self.number().is_some_and(|number| number >= 0) { self.to_string() } else { format!("({self})") }
    }
}

impl Add<&Bound> for Bound {
    type Output = Self;

    fn add(self, other: &Self) -> Self {
        self.plus(1, other)
    }
}

impl Sub<&Bound> for Bound {
    type Output = Self;

    fn sub(self, other: &Self) -> Self {
        self.plus(-1, other)
    }
}

impl Add<i64> for Bound {
    type Output = Self;

    fn add(self, constant: i64) -> Self {
        self.plus(1, &constant.into())
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = |number: i128| format!("{number}{}", if number > i32::MAX.into() { "_8" } else { "" });
        let terms = self.form.terms.iter().map(|(term, &factor)| match factor.abs() {
            1 => (factor < 0, term.clone()),
            size => (factor < 0, format!("{}*{term}", digits(size))),
        });
        let constant = Some(self.form.constant).filter(|&constant| constant != 0 || self.form.terms.is_empty());
        let mut parts: Vec<_> = terms.chain(constant.map(|constant| (constant < 0, digits(constant.abs())))).collect();
        parts.sort_by_key(|&(is_negative, _)| is_negative);
        for (position, (is_negative, text)) in parts.iter().enumerate() {
            let sign = [["", "-"], [" + ", " - "]][usize::from(position > 0)][usize::from(*is_negative)];
            write!(f, "{sign}{text}")?;
        }
        Ok(())
    }
}

impl<'a> Entity<'a> {
    /// The lower bound and the extent of each dimension, for a statement in which `text` names the array.
    pub fn dimensions_at(&self, at: Node<'a>, text: &str, spelling: Spelling) -> Vec<(Bound, Bound)> {
        let scope = self.declaring_scope();
        let constant = |expr: &Expr| match scope.integer(expr) {
            _ if self.symbol.varies => None,
            Some(value) if spelling == Spelling::NamesOrValues && i32::try_from(value).is_ok() => Some(value.into()),
            _ if means_the_same(&expr.text, scope, at, false) => Bound::new(at, expr, spelling),
            _ => None,
        };
        let is_deferred = self.has(Attributes::ALLOCATABLE | Attributes::POINTER) || self.is_associate_name();
        let values = self.constant_bounds();
        let dimension = |number: usize| {
            let declared = self.symbol.dimensions.as_ref().and_then(|all| all.get(number)).filter(|_| !is_deferred);
            let (lower, upper) = match declared.map(|declared| (declared, &declared.kind)) {
                Some((_, ExprKind::Range([Some(lower), upper, _]))) => (constant(lower), upper.as_deref()),
                Some((_, ExprKind::Range(_))) => ((!self.symbol.varies).then(|| 1.into()), None),
                Some((upper, _)) => ((!self.symbol.varies).then(|| 1.into()), Some(upper)),
                None => (None, None),
            };
            let ask = |function: &str, value: Option<i64>| {
                let kind = if value.is_some_and(|value| i32::try_from(value).is_ok()) { "" } else { ", 8" };
                Bound::term(format!("{function}({text}, {}{kind})", number + 1), value)
            };
            let values = values.as_ref().map(|all| all[number]);
            let upper = upper.filter(|upper| !matches!(upper.kind, ExprKind::Assumed)).and_then(constant);
            let extent = lower.as_ref().zip(upper).map(|(lower, upper)| upper - lower + 1);
            (
                lower.unwrap_or_else(|| ask("lbound", values.map(|(low, high)| if high < low { 1 } else { low }))),
                extent.unwrap_or_else(|| ask("size", values.map(|(low, high)| (high - low + 1).max(0)))),
            )
        };
        (0..self.rank().unwrap_or(0)).map(dimension).collect()
    }

    /// Whether it is an array whose declaration promises adjacent elements, which a caller must then provide.
    pub fn expects_contiguous(&self) -> bool {
        let has_size = |dimension: &Expr| {
            !matches!(dimension.kind, ExprKind::Range([_, None, _])) && dimension.text.lower() != ".."
        };
        self.has(Attributes::CONTIGUOUS) || self.symbol.dimensions.iter().flatten().any(has_size)
    }
}
