//! Finds the way to scalarise each kind of statement.

use super::placement::Rest;
use super::scalariser::Scalariser;
use crate::analysis::{copies_right_side, header_parts, is_array_value, is_compound};
use crate::message::Proof;
use crate::sema::Attributes;
use crate::syntax::Stmt;

impl<'a> Scalariser<'a> {
    pub fn statement(&mut self, statement: &'a Stmt) -> Proof<Rest> {
        let parts = match statement {
            Stmt::Assignment { target, value } => {
                if copies_right_side(self.at, target, value) {
                    return self.defined_assignment(target, value).map(|()| Rest::Nothing);
                }
                let designator = self.at.designator(target)?;
                if designator.rank(self.at)? > 0
                    || designator.whole().is_some_and(|own| own.has(Attributes::ALLOCATABLE))
                {
                    return self.assignment(target, value).map(|()| Rest::Nothing);
                }
                if let Some(definition) = designator.last().entity.derived_type()?.filter(|&own| is_compound(own))
                    && self.at.require_intrinsic_assignment(definition).is_ok()
                {
                    return self.assign_components(target, value, definition).map(|()| Rest::Nothing);
                }
                vec![target, value]
            }
            Stmt::Where { .. } => return self.where_statement(statement).map(|()| Rest::Nothing),
            Stmt::Forall { header, action } => {
                let action = action.as_ref().map(|action| (&action.syntax, &action.text));
                return self.forall(header, action).map(|()| Rest::Nothing);
            }
            Stmt::Call { callee: name, arguments } => {
                let callee = self.at.subroutine(name);
                let (replacements, following) = self.arguments(name, arguments, &callee)?;
                return Ok(Rest::Statement(replacements, following));
            }
            Stmt::Association(pairs) => pairs.iter().map(|(_, selector)| selector).collect(),
            _ => header_parts(statement),
        };
        let replacements = parts.into_iter().map(|part| {
            let is_selector = matches!(statement, Stmt::Association(_)) && is_array_value(self.at, part);
            Ok((part.text.span(), if is_selector { self.copy_of(part)?.0 } else { self.scalar(part)? }))
        });
        Ok(Rest::Statement(replacements.collect::<Proof<_>>()?, Vec::new()))
    }
}
