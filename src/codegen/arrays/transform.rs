//! The intrinsics that rearrange an array, as mappings of positions.

use super::operand::Operand;
use super::scalariser::Scalariser;
use crate::analysis::Bound;
use crate::message::{Proof, reason, require};
use crate::sema::ReducingCall;
use crate::syntax::{Category, Expr, ExprKind, argument};

impl<'a> Scalariser<'a> {
    pub fn transformation(&mut self, expr: &'a Expr, name: &'a str, arguments: &'a [Expr]) -> Proof<Operand<'a>> {
        if let Some(reduction) = ReducingCall::new(self.at, name, arguments) {
            return self.reduction(expr, reduction);
        }
        let optional = |position, keyword| argument(arguments, position, keyword);
        let given =
            |position, keyword| optional(position, keyword).ok_or_else(|| reason!("`{expr}` lacks `{keyword}`"));
        match name {
            "dot_product" => self.product(expr, [given(0, "vector_a")?, given(1, "vector_b")?], true),
            "matmul" => self.product(expr, [given(0, "matrix_a")?, given(1, "matrix_b")?], false),
            "transpose" => {
                let reversed = |pair: &[Bound]| pair.iter().rev().cloned().collect::<Vec<_>>();
                let matrix = self.operand(given(0, "matrix")?)?;
                Ok(Operand::new(reversed(&matrix.shape), move |code, at| matrix.operand_at(code, &reversed(at))))
            }
            "spread" => {
                let source = self.reused_operand(given(0, "source")?)?;
                let dim = self.dimension(given(1, "dim")?, source.shape.len() + 1)?;
                let mut shape = source.shape.clone();
                shape.insert(dim, self.bound(given(2, "ncopies")?)?);
                Ok(Operand::new(shape, move |code, at| source.operand_at(code, &[&at[..dim], &at[dim + 1..]].concat())))
            }
            "cshift" => self.shift(given(0, "array")?, given(1, "shift")?, optional(2, "dim"), None),
            "eoshift" => {
                let boundary = match (optional(2, "boundary"), self.type_of(expr)?.category) {
                    (Some(boundary), _) => {
                        require!(!self.is_optional_dummy(boundary), "`{boundary}` may be absent");
                        self.operand(boundary)?
                    }
                    (None, Category::Logical) => Operand::scalar(".false.".into()),
                    (None, _) => Operand::scalar("0".into()),
                };
                self.shift(given(0, "array")?, given(1, "shift")?, optional(3, "dim"), Some(boundary))
            }
            "reshape" => {
                require!(arguments.len() == 2, "`reshape` with `pad` or `order` is not lowered");
                self.reshape(given(0, "source")?, given(1, "shape")?, self.at.rank_of(expr)?)
            }
            "shape" | "lbound" | "ubound" => {
                let array = &arguments[0].value();
                let ask = if name == "shape" { "size" } else { name };
                let items = (1..=self.at.rank_of(array)?).map(|dim| format!("{ask}({array}, {dim}, 8)"));
                self.vector(&self.type_of(expr)?, items.collect())
            }
            _ => Err(reason!("`{name}` is not lowered")),
        }
    }

    /// Without a boundary, the shift is circular.
    fn shift(
        &mut self,
        array: &'a Expr,
        amount: &'a Expr,
        dim: Option<&Expr>,
        boundary: Option<Operand<'a>>,
    ) -> Proof<Operand<'a>> {
        let (own, array) = (self.type_of(array)?, self.operand(array)?);
        let dim = dim.map_or(Ok(0), |dim| self.dimension(dim, array.shape.len()))?;
        let uniform = self.at.is_scalar(amount)?.then(|| self.bound(amount)).transpose()?;
        let amounts = uniform.is_none().then(|| self.operand(amount)).transpose()?;
        Ok(Operand::new(array.shape.clone(), move |code, positions| {
            let others = [&positions[..dim], &positions[dim + 1..]].concat();
            let varying = amounts.as_ref().map(|amounts| amounts.operand_at(code, &others)).transpose()?;
            let amount = uniform.clone().or(varying.map(|text| Bound::term(text, None))).unwrap_or_default();
            let (mut from, extent) = (positions.to_vec(), &array.shape[dim]);
            from[dim] = amount + &positions[dim];
            let Some(boundary) = &boundary else {
                from[dim] = from[dim].modulo(extent);
                return array.operand_at(code, &from);
            };
            let outside = boundary.at(code, &others)?;
            let element = code.keep("x", &own, &outside)?;
            code.when(&format!("{0} >= 0 .and. {0} < {extent}", from[dim]), |code| {
                let inside = array.at(code, &from)?;
                code.line(format!("{element} = {inside}"));
                Ok(())
            })?;
            Ok(element)
        }))
    }

    fn reshape(&mut self, source: &'a Expr, shape: &'a Expr, rank: usize) -> Proof<Operand<'a>> {
        let source = self.operand(source)?;
        let shape = match &shape.kind {
            ExprKind::Array(_, items) => items.iter().map(|item| self.bound(item)).collect::<Proof<Vec<_>>>()?,
            _ => {
                let vector = self.operand(shape)?;
                let extent = |number| vector.at(self, &[number]).and_then(|text| self.keep_integer(&text));
                (0..rank as i64).map(Bound::from).map(extent).collect::<Proof<_>>()?
            }
        };
        Ok(Operand::new(shape.clone(), move |code, positions| {
            let mut rest = offset(&shape, positions);
            let mut from = Vec::new();
            for extent in &source.shape[..source.shape.len() - 1] {
                from.push(rest.modulo(extent));
                rest = rest.over(extent);
            }
            from.push(rest);
            source.operand_at(code, &from)
        }))
    }
}

/// How many elements come before the one at the given positions.
pub fn offset(shape: &[Bound], positions: &[Bound]) -> Bound {
    shape.iter().zip(positions).rev().fold(Bound::default(), |outer, (extent, position)| outer.times(extent) + position)
}
