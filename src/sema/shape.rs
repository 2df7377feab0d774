//! The ranks of expressions.

use super::callee::Callee;
use super::entity::Entity;
use super::intrinsics::Intrinsic;
use super::lookup::Lookup;
use super::node::Node;
use super::symbol::Attributes;
use crate::message::{Proof, reason, require};
use crate::syntax::{Category, Expr, ExprKind, argument};

/// A reference to an intrinsic that reduces an array, or one dimension of it, with its arguments by role.
#[derive(Clone, Copy)]
pub struct ReducingCall<'e> {
    pub name: &'e str,
    pub array: &'e Expr,
    /// What `findloc` looks for.
    pub value: Option<&'e Expr>,
    pub dim: Option<&'e Expr>,
    pub mask: Option<&'e Expr>,
    pub kind: Option<&'e Expr>,
    pub back: Option<&'e Expr>,
}

impl<'e> ReducingCall<'e> {
    /// `None` if the intrinsic is not a reduction.
    pub fn new(at: Node, name: &'e str, arguments: &'e [Expr]) -> Option<Self> {
        let mut keywords = match name {
            "sum" | "product" | "maxval" | "minval" | "iall" | "iany" | "iparity" => vec!["array", "dim", "mask"],
            "maxloc" | "minloc" => vec!["array", "dim", "mask", "kind", "back"],
            "findloc" => vec!["array", "value", "dim", "mask", "kind", "back"],
            "any" | "all" | "parity" | "count" => vec!["mask", "dim", "kind"],
            "norm2" => vec!["x", "dim"],
            _ => return None,
        };
        // A mask may stand in the place of `dim`.
        let place = 1 + usize::from(name == "findloc");
        if arguments
            .get(place)
            .is_some_and(|given| at.type_of(given).is_ok_and(|own| own.category == Category::Logical))
            && !matches!(arguments[place].kind, ExprKind::Keyword(..))
        {
            keywords.remove(place);
        }
        let optional =
            |keyword| argument(arguments, 1 + keywords[1..].iter().position(|&own| own == keyword)?, keyword);
        Some(Self {
            name,
            array: argument(arguments, 0, keywords[0])?,
            value: optional("value"),
            dim: optional("dim"),
            mask: optional("mask"),
            kind: optional("kind"),
            back: optional("back"),
        })
    }

    /// Whether it gives subscripts, and not a value.
    pub fn is_location(&self) -> bool {
        self.name.ends_with("loc")
    }
}

impl<'a> Node<'a> {
    /// Whether an expression is a scalar and not an array.
    pub fn is_scalar(self, expr: &Expr) -> Proof<bool> {
        Ok(self.rank_of(expr)? == 0)
    }

    pub fn rank_of(self, expr: &Expr) -> Proof<usize> {
        match &expr.kind {
            ExprKind::Array(..) | ExprKind::ImpliedDo(..) | ExprKind::Range(_) => Ok(1),
            ExprKind::Name if self.macro_named(&expr.text).is_some() => Ok(0),
            ExprKind::Apply(name, arguments) if let Some(callee) = self.callee(name, arguments) => match callee {
                Callee::Intrinsic(Intrinsic::Elemental) => self.common_rank(arguments),
                Callee::Intrinsic(_) => self.rank_of_intrinsic(expr, name.text.lower(), arguments),
                callee if callee.is_elemental_procedure() => self.common_rank(arguments),
                Callee::Procedures(ref candidates) => {
                    let ranks: Vec<_> = candidates.iter().map(|each| each.result()?.rank()).collect::<Proof<_>>()?;
                    require!(
                        ranks.iter().all(|&rank| rank == ranks[0])
                            && (!callee.may_be_elemental() || self.common_rank(arguments)? == 0),
                        "the rank of `{expr}` depends on which specific procedure it calls"
                    );
                    Ok(ranks[0])
                }
                Callee::Constructor => Ok(0),
                Callee::Library(name) if name.starts_with("omp_") => Ok(0),
                Callee::Library(_) => self.common_rank(arguments),
                Callee::Unknown => self.implicit_function(name).map(|_| 0),
            },
            ExprKind::Name | ExprKind::Member(..) | ExprKind::Apply(..) => self.designator(expr)?.rank(self),
            ExprKind::Unary(operator, _) | ExprKind::Binary(_, operator, _)
                if super::types::operator_class(operator.lower()).is_none()
                    && self.elemental_operation(expr).is_none() =>
            {
                Err(reason!("`{operator}` is a defined operator"))
            }
            _ => self.common_rank(expr.children()),
        }
    }

    fn common_rank<'e>(self, operands: impl IntoIterator<Item = &'e Expr>) -> Proof<usize> {
        operands.into_iter().try_fold(0, |common, operand| {
            let rank = self.rank_of(operand)?;
            require!(
                rank == 0 || common == 0 || rank == common,
                "`{operand}` does not conform with the other operands"
            );
            Ok(rank.max(common))
        })
    }

    fn rank_of_intrinsic(self, expr: &Expr, name: &str, arguments: &[Expr]) -> Proof<usize> {
        let unknown = || reason!("the rank of `{expr}` is not known");
        let given = |position, keyword| argument(arguments, position, keyword);
        let rank = |position, keyword| self.rank_of(given(position, keyword).ok_or_else(unknown)?);
        if let Some(reduction) = ReducingCall::new(self, name, arguments) {
            return match reduction.dim {
                Some(_) => self.rank_of(reduction.array)?.checked_sub(1).ok_or_else(unknown),
                None => Ok(reduction.is_location().into()),
            };
        }
        match name {
            "lbound" | "ubound" => Ok(given(1, "dim").is_none().into()),
            "shape" | "pack" => Ok(1),
            "transpose" => Ok(2),
            "cshift" | "eoshift" => rank(0, "array"),
            "unpack" => rank(1, "mask"),
            "spread" => Ok(rank(0, "source")? + 1),
            "matmul" => (rank(0, "matrix_a")? + rank(1, "matrix_b")?).checked_sub(2).ok_or_else(unknown),
            "transfer" => Ok((given(2, "size").is_some() || rank(1, "mold")? > 0).into()),
            "reshape" => given(1, "shape").and_then(|shape| self.length_of(shape)).ok_or_else(unknown),
            "null" => Err(unknown()),
            _ => Ok(0),
        }
    }

    /// The number of items in a vector that gives a shape.
    fn length_of(self, shape: &Expr) -> Option<usize> {
        match &shape.kind {
            ExprKind::Array(_, items) => (self.common_rank(items) == Ok(0)).then_some(items.len()),
            ExprKind::Apply(name, arguments) if name.name() == Some("shape") && self.is_intrinsic("shape") => {
                self.rank_of(argument(arguments, 0, "source")?).ok()
            }
            _ => self.designator(shape).ok()?.whole()?.element_count()?.try_into().ok(),
        }
    }

    /// The declaration of a function that has a type but no interface, and so gives a scalar.
    pub fn implicit_function(self, name: &Expr) -> Proof<Entity<'a>> {
        match name.name().map(|word| self.lookup(word)) {
            Some(Lookup::Found(entity))
                if entity.has(Attributes::EXTERNAL)
                    && entity.category().is_ok_and(|category| category != Category::Procedure) =>
            {
                Ok(entity)
            }
            Some(_) => self.variable(&name.text).and_then(|entity| {
                require!(entity.category()? != Category::Procedure, "the result of `{name}` is not known");
                Ok(entity)
            }),
            None => self.designator(name).and(Err(reason!("the result of `{name}` is not known"))),
        }
    }

    /// For a function: its result variable.
    pub fn result(self) -> Proof<Entity<'a>> {
        let result = self.header().and_then(|header| header.result.as_ref());
        self.variable(result.ok_or_else(|| reason!("line {} does not begin a function", self.line()))?)
    }
}
