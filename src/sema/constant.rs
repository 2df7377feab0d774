//! Evaluates integer constant expressions.

use std::cell::Cell;

use super::entity::Entity;
use super::lookup::Lookup;
use super::node::Node;
use super::symbol::Attributes;
use crate::source::words::names;
use crate::source::{MAX_DEPTH, Macro};
use crate::syntax::{Category, Expr, ExprKind, argument};

thread_local! {
    /// How deep the current evaluation is, and how many steps it has taken. Constants may refer to one
    /// another in a circle, or so often that following each reference takes exponential time.
    static EFFORT: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

const MAX_STEPS: usize = 10_000;

impl Node<'_> {
    /// The value of an integer constant expression in this statement.
    pub fn integer(self, expr: &Expr) -> Option<i64> {
        let (depth, steps) = EFFORT.get();
        if depth > 0 && (depth > MAX_DEPTH || steps > MAX_STEPS) {
            return None;
        }
        EFFORT.set((depth + 1, if depth == 0 { 0 } else { steps + 1 }));
        let value = self.evaluate(expr);
        EFFORT.set((depth, EFFORT.get().1));
        value
    }

    /// The `kind(1d0)` or its like that a chain of constants leads to. Compiler flags can change its value.
    pub(super) fn literal_kind(self, expr: &Expr) -> Option<String> {
        let definitions = std::iter::successors(Some((self, expr)), |(at, expr)| {
            let constant =
                at.variable(&expr.text).ok().filter(|own| own.has(Attributes::PARAMETER) && !own.symbol.varies)?;
            Some((constant.declaring_scope(), constant.symbol.value.as_ref()?))
        });
        let (_, last) = definitions.take(MAX_DEPTH).last()?;
        names(last.text.lower()).eq(["kind"]).then(|| last.to_string())
    }

    fn evaluate(self, expr: &Expr) -> Option<i64> {
        match &expr.kind {
            ExprKind::Literal(Category::Integer) => expr.text.lower().split('_').next()?.parse().ok(),
            ExprKind::Paren(inner) => self.integer(inner),
            ExprKind::Name => match (self.macro_named(&expr.text), self.lookup(expr.text.lower())) {
                (Some(Macro::Constant(value)), _) => value,
                (None, Lookup::Found(entity)) => entity.integer(),
                _ => None,
            },
            ExprKind::Unary(operator, operand) => match operator.lower() {
                "+" => self.integer(operand),
                "-" => self.integer(operand)?.checked_neg(),
                _ => None,
            },
            ExprKind::Binary(left, operator, right) => {
                let (a, b) = (self.integer(left)?, self.integer(right)?);
                match operator.lower() {
                    "+" => a.checked_add(b),
                    "-" => a.checked_sub(b),
                    "*" => a.checked_mul(b),
                    "/" => a.checked_div(b),
                    "**" => a.checked_pow(b.try_into().ok()?),
                    _ => None,
                }
            }
            ExprKind::Apply(function, arguments) => {
                self.call_intrinsic(function.name().filter(|name| self.is_intrinsic(name))?, arguments)
            }
            _ => None,
        }
    }

    fn call_intrinsic(self, name: &str, arguments: &[Expr]) -> Option<i64> {
        let value = |position, keyword| self.integer(argument(arguments, position, keyword)?);
        let values = || arguments.iter().map(|argument| self.integer(argument.value())).collect::<Option<Vec<_>>>();
        let or_zero =
            |position, keyword| argument(arguments, position, keyword).map_or(Some(0), |given| self.integer(given));
        match name {
            "int" => value(0, "a"),
            "abs" => value(0, "a")?.checked_abs(),
            "mod" => value(0, "a")?.checked_rem(value(1, "p")?),
            "min" => values()?.into_iter().min(),
            "max" => values()?.into_iter().max(),
            "selected_int_kind" => {
                value(0, "r").and_then(|range| first_kind(&[(1, 2), (2, 4), (4, 9), (8, 18)], range))
            }
            "selected_real_kind" => {
                let by_precision = first_kind(&[(4, 6), (8, 15)], or_zero(0, "p").filter(|&digits| digits > 3)?)?;
                Some(by_precision.max(first_kind(&[(4, 37), (8, 307)], or_zero(1, "r")?)?))
            }
            "size" | "lbound" | "ubound" => {
                let array = self.designator(argument(arguments, 0, "array")?).ok()?;
                let entity =
                    &Some(array.last()).filter(|part| part.subscripts.is_none() && part.entity.rank() != Ok(0))?.entity;
                let Some(dimension) = argument(arguments, 1, "dim") else {
                    return entity.element_count().filter(|_| name == "size");
                };
                let (lower, upper) =
                    *entity.constant_bounds()?.get(usize::try_from(self.integer(dimension)?).ok()?.checked_sub(1)?)?;
                let extent = upper.checked_sub(lower)?.checked_add(1).filter(|&extent| extent > 0)?;
                Some(match name {
                    "size" => extent,
                    "lbound" => lower,
                    _ => upper,
                })
            }
            _ => None,
        }
    }
}

/// The first kind whose capacity is enough.
fn first_kind(kinds: &[(i64, i64)], needed: i64) -> Option<i64> {
    kinds.iter().find(|&&(_, capacity)| needed <= capacity).map(|&(kind, _)| kind)
}

impl Entity<'_> {
    /// The value of a scalar integer constant.
    fn integer(&self) -> Option<i64> {
        let is_constant = self.has(Attributes::PARAMETER) && self.symbol.dimensions.is_none() && !self.symbol.varies;
        let value = self.symbol.value.as_ref().filter(|_| is_constant && self.category() == Ok(Category::Integer))?;
        self.declaring_scope().integer(value)
    }

    /// The value of its kind, if the declaration gives one. Compiler flags can change a default kind.
    pub fn kind(&self) -> Option<i64> {
        let (scope, spec) = self.type_spec().ok().filter(|_| !self.symbol.varies)?;
        let is_byte_count = spec.text.compact().starts_with("complex*");
        let kind = argument(&spec.parameters, usize::from(spec.category == Category::Character), "kind")?;
        Some(scope.integer(kind)? / if is_byte_count { 2 } else { 1 })
    }
}
