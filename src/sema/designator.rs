//! Resolves `q(i)%sf(j, :)` into its parts.

use super::{Entity, Node, Proof, reason, require};
use crate::syntax::{Category, Expr, ExprKind};

#[derive(Clone)]
pub struct Part<'a, 'e> {
    /// The variable, or a component.
    pub entity: Entity<'a>,
    /// The designator up to and including this part's name.
    pub name: &'e Expr,
    pub subscripts: Option<&'e [Expr]>,
}

#[derive(Clone)]
pub struct Designator<'a, 'e> {
    /// Never empty.
    pub parts: Vec<Part<'a, 'e>>,
    pub substring: Option<&'e Expr>,
}

impl<'a, 'e> Designator<'a, 'e> {
    pub fn last(&self) -> &Part<'a, 'e> {
        &self.parts[self.parts.len() - 1]
    }

    /// `at` is the statement that holds the designator.
    pub fn rank(&self, at: Node) -> Proof<usize> {
        let mut rank = 0;
        for part in &self.parts {
            match part.subscripts {
                None => rank += part.entity.rank()?,
                Some(subscripts) => {
                    for subscript in subscripts {
                        rank += usize::from(matches!(subscript.kind, ExprKind::Range(_)) || !at.is_scalar(subscript)?);
                    }
                }
            }
        }
        Ok(rank)
    }
}

impl<'a> Node<'a> {
    /// Fails for anything but a data reference, and so for a function reference.
    pub fn designator<'e>(self, expr: &'e Expr) -> Proof<Designator<'a, 'e>> {
        let part = |entity| Part { entity, name: expr, subscripts: None };
        match &expr.kind {
            ExprKind::Name => Ok(Designator { parts: vec![part(self.variable(&expr.text)?)], substring: None }),
            ExprKind::Member(parent, name) => {
                let mut designator = self.designator(parent)?;
                let definition = designator.last().entity.derived_type()?;
                let component =
                    definition.ok_or_else(|| reason!("`{expr}` is not a component"))?.component(name.lower())?;
                require!(component.is_data(), "`{expr}` is a procedure");
                designator.parts.push(part(component));
                Ok(designator)
            }
            ExprKind::Apply(array, arguments) => {
                let mut designator = self.designator(array)?;
                let last = designator.parts.len() - 1;
                match (&mut designator.parts[last], &arguments[..]) {
                    (part, _) if part.subscripts.is_none() && part.entity.rank()? > 0 => {
                        part.subscripts = Some(arguments)
                    }
                    (part, [range @ Expr { kind: ExprKind::Range(_), .. }])
                        if part.entity.category()? == Category::Character =>
                    {
                        designator.substring = Some(range);
                    }
                    _ => return Err(reason!("`{array}` is not an array")),
                }
                Ok(designator)
            }
            _ => Err(reason!("`{expr}` is not a variable")),
        }
    }

    /// Whether an expression is a scalar and not an array.
    pub fn is_scalar(self, expr: &Expr) -> Proof<bool> {
        let all_scalar = |operands: Vec<&Expr>| {
            operands.into_iter().try_fold(true, |all, operand| Ok(all && self.is_scalar(operand)?))
        };
        match &expr.kind {
            ExprKind::Array(..) | ExprKind::ImpliedDo(..) | ExprKind::Range(_) => Ok(false),
            ExprKind::Name if self.macro_named(&expr.text).is_some() => Ok(true),
            ExprKind::Apply(function, arguments) if function.name().is_some_and(|name| self.is_intrinsic(name)) => {
                match (function.text.lower(), super::intrinsics::intrinsic(function.text.lower())) {
                    (_, Some(super::intrinsics::Intrinsic::Elemental)) => all_scalar(arguments.iter().collect()),
                    ("lbound" | "ubound" | "shape", _) => Ok(crate::syntax::argument(arguments, 1, "dim").is_some()),
                    (_, Some(super::intrinsics::Intrinsic::Inquiry)) => Ok(true),
                    _ => Err(reason!("the rank of `{expr}` is not known")),
                }
            }
            ExprKind::Name | ExprKind::Member(..) | ExprKind::Apply(..) => Ok(self.designator(expr)?.rank(self)? == 0),
            _ => all_scalar(expr.children()),
        }
    }
}
