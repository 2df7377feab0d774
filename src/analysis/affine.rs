//! Integer expressions as a constant plus multiples of opaque terms, so that two can be compared.

use std::collections::BTreeMap;

use crate::sema::Node;
use crate::source::words::mentions;
use crate::syntax::{Expr, ExprKind};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Affine {
    pub constant: i128,
    /// The compact text of each term, with its factor, which is never 0.
    pub terms: BTreeMap<String, i128>,
}

impl From<i64> for Affine {
    fn from(constant: i64) -> Self {
        Self { constant: constant.into(), terms: BTreeMap::new() }
    }
}

impl Affine {
    pub fn term(text: String) -> Self {
        Self { constant: 0, terms: BTreeMap::from([(text, 1)]) }
    }

    /// `None` if the expression calls a procedure, which may give another value each time.
    pub fn new(at: Node, expr: &Expr) -> Option<Self> {
        Self::from_parts(expr, &mut |part| {
            let is_repeatable = || at.effects_of(part).calls_only_intrinsics();
            at.integer(part).map(Self::from).or_else(|| is_repeatable().then(|| Self::term(part.text.compact())))
        })
    }

    /// Takes sums and constant multiples apart, and asks `read` for whatever else it meets.
    pub(super) fn from_parts(expr: &Expr, read: &mut impl FnMut(&Expr) -> Option<Self>) -> Option<Self> {
        let sum = |left: Self, factor, right: &Self| Some(left.plus(factor, right));
        match &expr.kind {
            ExprKind::Paren(inner) => Self::from_parts(inner, read),
            ExprKind::Unary(sign, operand) if sign.lower() == "-" => {
                sum(Self::default(), -1, &Self::from_parts(operand, read)?)
            }
            ExprKind::Binary(left, operator, right) if matches!(operator.lower(), "+" | "-" | "*") => {
                let (left, right) = (Self::from_parts(left, read)?, Self::from_parts(right, read)?);
                match (operator.lower(), left.as_constant(), right.as_constant()) {
                    ("+", ..) => sum(left, 1, &right),
                    ("-", ..) => sum(left, -1, &right),
                    (_, Some(factor), _) => sum(Self::default(), factor, &right),
                    (_, _, Some(factor)) => sum(Self::default(), factor, &left),
                    _ => read(expr),
                }
            }
            _ => read(expr),
        }
    }

    /// `self + factor*other`. Only a program whose own arithmetic overflows can saturate this.
    pub fn plus(mut self, factor: i128, other: &Self) -> Self {
        self.constant = self.constant.saturating_add(factor.saturating_mul(other.constant));
        for (term, count) in &other.terms {
            let entry = self.terms.entry(term.clone()).or_default();
            *entry = entry.saturating_add(factor.saturating_mul(*count));
        }
        self.terms.retain(|_, count| *count != 0);
        self
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// `self - other`, if that is a constant.
    pub fn minus(&self, other: &Self) -> Option<i128> {
        (self.terms == other.terms).then(|| self.constant.saturating_sub(other.constant))
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.terms.keys().any(|term| mentions(term, name))
    }

    /// The factor of a variable, if it appears in no other term.
    pub fn factor(&self, name: &str) -> Option<i128> {
        let is_linear = self.terms.keys().all(|term| term == name || !mentions(term, name));
        is_linear.then(|| self.terms.get(name).copied().unwrap_or(0))
    }

    /// With a value in place of a variable that is a term by itself.
    pub fn substitute(&self, name: &str, value: &Self) -> Self {
        let mut rest = self.clone();
        let factor = rest.terms.remove(name).unwrap_or(0);
        rest.plus(factor, value)
    }
}
