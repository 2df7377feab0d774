//! Scalar expressions, from which the parts that use arrays are moved into temporaries.

use super::scalariser::{Read, Scalariser};
use crate::analysis::{Bound, is_constant, is_lowered};
use crate::edit::spliced;
use crate::message::Proof;
use crate::sema::Callee;
use crate::sema::intrinsics::Intrinsic;
use crate::syntax::{Expr, ExprKind};

impl<'a> Scalariser<'a> {
    /// The text of an expression that needs neither the runtime nor the heap once the code so far has run.
    pub fn scalar(&mut self, expr: &'a Expr) -> Proof<String> {
        match &expr.kind {
            ExprKind::Array(..) if is_constant(self.at, expr) => Ok(expr.to_string()),
            ExprKind::Array(..) => Ok(self.constructor(expr)?.0),
            ExprKind::Apply(name, arguments) if let Some(callee) = self.at.callee(name, arguments) => match callee {
                Callee::Intrinsic(Intrinsic::Inquiry) => Ok(expr.to_string()),
                Callee::Intrinsic(_) | Callee::Constructor if is_constant(self.at, expr) => Ok(expr.to_string()),
                Callee::Intrinsic(_) if is_lowered(name.text.lower()) && self.at.is_scalar(expr)? => {
                    self.transformation(expr, name.text.lower(), arguments)?.at(self, &[])
                }
                Callee::Intrinsic(_) | Callee::Library(_) => self.in_parts(expr),
                Callee::Constructor => self.structure(expr, arguments),
                _ => self.function_reference(expr, name, arguments, &callee),
            },
            _ => self.in_parts(expr),
        }
    }

    fn in_parts(&mut self, expr: &'a Expr) -> Proof<String> {
        let parts = expr.children().into_iter().map(|part| Ok((part.text.span(), self.scalar(part)?)));
        Ok(spliced(&expr.text, parts.collect::<Proof<Vec<_>>>()?))
    }

    /// A scalar that may be evaluated any number of times while the statement's target changes.
    pub fn invariant(&mut self, expr: &'a Expr) -> Proof<String> {
        let text = self.scalar(expr)?;
        let is_variable = text != expr.text.spelled() && text.bytes().all(crate::source::words::is_word_byte);
        let calls = || self.at.effects_of(expr).calls_procedure();
        if !self.reads_written(expr) && !calls() {
            return Ok(text);
        }
        self.reads.push(Read::Anything);
        if is_variable {
            return Ok(text);
        }
        let own = self.type_of(expr)?;
        own.definition.map(|definition| self.at.require_intrinsic_assignment(definition)).transpose()?;
        self.keep("s", &own, &text)
    }

    /// An invariant integer.
    pub fn bound(&mut self, expr: &'a Expr) -> Proof<Bound> {
        let text = self.invariant(expr)?;
        match Bound::new(self.at, expr, self.spelling).filter(|_| text == expr.text.spelled()) {
            Some(bound) if self.subscripts_may_change && bound.value().is_none() => self.keep_integer(&text),
            Some(bound) => Ok(bound),
            None if text.bytes().all(crate::source::words::is_word_byte) => Ok(Bound::term(text, None)),
            None => self.keep_integer(&text),
        }
    }
}
