//! Array arguments that flang would copy to the heap: expressions, and sections for a dummy that must be contiguous.

use std::ops::Range;

use super::operand::{Operand, is_optional};
use super::scalariser::{Scalariser, constant_size};
use crate::analysis::{ArgumentCopy, Place, copy_for, may_reach};
use crate::edit::spliced;
use crate::message::{Proof, require};
use crate::omp::Leaf;
use crate::sema::{Attributes, Callee, Entity, Node};
use crate::syntax::Expr;

/// Replacements for the parts of a call, and the lines that must follow it.
pub type Passed = (Vec<(Range<usize>, String)>, Vec<String>);

impl<'a> Scalariser<'a> {
    pub fn function_reference(
        &mut self,
        expr: &'a Expr,
        name: &'a Expr,
        arguments: &'a [Expr],
        callee: &Callee<'a>,
    ) -> Proof<String> {
        let (replacements, copies_out) = self.arguments(name, arguments, callee)?;
        let text = spliced(&expr.text, replacements);
        if copies_out.is_empty() {
            return Ok(text);
        }
        require!(self.at.is_scalar(expr)?, "`{expr}` gives an array and may change its argument");
        let result = self.keep("s", &self.type_of(expr)?, &text)?;
        self.lines.extend(copies_out);
        Ok(result)
    }

    pub fn arguments(&mut self, name: &'a Expr, arguments: &'a [Expr], callee: &Callee<'a>) -> Proof<Passed> {
        let candidates = if let Callee::Procedures(candidates) = callee { &candidates[..] } else { &[] };
        let (mut replacements, mut copies_out) = (Vec::new(), Vec::new());
        for (position, argument) in arguments.iter().enumerate() {
            let value = argument.value();
            let text = match copy_for(self.at, callee, name, position, argument) {
                None => self.scalar(value)?,
                Some(ArgumentCopy::Expression) => {
                    let is_output = |each: &Node| {
                        each.dummy_for(position, argument).is_some_and(|dummy| dummy.has(Attributes::OUT))
                    };
                    require!(
                        candidates.is_empty() || !candidates.iter().all(is_output),
                        "`{value}` cannot take a result"
                    );
                    self.copy_of(value)?.0
                }
                Some(ArgumentCopy::Section) => {
                    if is_optional(candidates, position, argument) {
                        self.require_present(value)?;
                    }
                    let dummies: Vec<_> =
                        candidates.iter().filter_map(|each| each.dummy_for(position, argument)).collect();
                    self.contiguous(value, candidates, &dummies, &mut copies_out)?
                }
            };
            replacements.push((value.text.span(), text));
        }
        Ok((replacements, copies_out))
    }

    /// The name of a contiguous array that stands for a section during a call.
    fn contiguous(
        &mut self,
        expr: &'a Expr,
        candidates: &[Node<'a>],
        dummies: &[Entity<'a>],
        copies_out: &mut Vec<String>,
    ) -> Proof<String> {
        let all = |holds: fn(&Entity) -> bool| !dummies.is_empty() && dummies.iter().all(holds);
        let designator = self.at.designator(expr)?;
        let variable = &designator.parts[0].entity;
        let place = Place::new(self.at, &designator, self.spelling);
        let is_read_only = all(|dummy| dummy.has(Attributes::VALUE) || is_input(dummy))
            || variable.has(Attributes::PARAMETER)
            || (is_input(variable) && !place.is_through_pointer());
        // The call may change the variables in the subscripts.
        let outer = std::mem::replace(&mut self.subscripts_may_change, !is_read_only);
        let (section, own) = (self.section(expr)?, self.type_of(expr)?);
        self.subscripts_may_change = outer;
        let mut source = section.operand();
        if let ([dummy], [extent]) = (dummies, &source.shape[..])
            && extent.value().is_none()
            && let [(_, declared)] = &dummy.dimensions_at(self.at, "", self.spelling)[..]
            && declared.value().is_some()
            && !declared.form.terms.keys().any(|term| term.starts_with("size("))
        {
            source.shape = vec![declared.clone()];
        }
        let is_unshared = is_read_only || all(|dummy| dummy.has(Attributes::OUT) && !dummy.has(Attributes::IN));
        let is_sole_user = |each: Node| works_alone(each) && (each.has_prefix("pure") || !may_reach(each, &place));
        let can_copy = is_unshared || (!candidates.is_empty() && candidates.iter().copied().all(is_sole_user));
        let is_small = constant_size(&source.shape).is_some_and(|size| size <= 64);
        // Where the subscripts alone are in the way, a copy is what their author would expect.
        let is_cut = section.entity().has(Attributes::ALLOCATABLE) || section.entity().expects_contiguous();
        let is_copied = is_small || (is_cut && !self.can_view(&own, &place));
        let (name, copy, needs_copy) = match section.is_strided() || (can_copy && is_copied) {
            true => self.store(&own, &source).map(|(name, copy)| (name, copy, None))?,
            false => {
                self.view(expr, &section, &source.shape, &place).map(|(name, copy, test)| (name, copy, Some(test)))?
            }
        };
        if !is_read_only {
            let needs_copy = needs_copy.map(Operand::scalar);
            let copy_out = |code: &mut Self| code.masked(needs_copy.as_ref(), &[], |code| code.copy(&source, &copy));
            copies_out.extend(self.capture(copy_out)?);
        }
        Ok(name)
    }
}

fn is_input(entity: &Entity) -> bool {
    entity.has(Attributes::IN) && !entity.has(Attributes::OUT)
}

/// Whether a procedure cannot be sharing its argument with other threads through atomics or barriers.
fn works_alone(procedure: Node) -> bool {
    let is_plain = |statement: Node| {
        statement.region().is_none_or(|region| region.has(Leaf::DeclareTarget))
            && !statement.effects().may_have_side_effects()
    };
    procedure.has_prefix("pure") || (procedure.has_body() && procedure.inside().all(is_plain))
}
