//! Defined assignments as calls, which spares the copy that flang makes of the right side.

use itertools::Itertools;

use super::scalariser::Scalariser;
use crate::analysis::{Place, may_reach};
use crate::codegen::code::{Declarations, Frame, Module};
use crate::message::{Proof, reason, require};
use crate::sema::Node;
use crate::syntax::{Category, Construct, Expr};

impl<'a> Scalariser<'a> {
    /// For two scalars of derived type.
    pub fn defined_assignment(&mut self, target: &'a Expr, value: &'a Expr) -> Proof<()> {
        let at = self.at;
        let sides = [at.designator(target)?, at.designator(value)?];
        let takes = |procedure: &Node<'a>| {
            procedure.dummies().len() == 2
                && procedure.dummies().iter().zip(&sides).all(|(name, side)| {
                    let (dummy, actual) = (procedure.variable(name), &side.last().entity);
                    // An extension could override the binding.
                    actual.category() == Ok(Category::Derived)
                        && dummy
                            .is_ok_and(|dummy| dummy.rank() == Ok(0) && dummy.derived_type() == actual.derived_type())
                })
        };
        let specifics = at.defined_operation(target, Some(value)).unwrap_or_default();
        let specific = specifics.into_iter().filter(takes).unique_by(|own| own.key()).exactly_one();
        let procedure = specific.map_err(|_| reason!("the procedure behind the defined assignment is not known"))?;
        let [written, read] = sides.each_ref().map(|side| Place::new(at, side, self.spelling));
        let is_apart = !written.overlaps(&read)
            && (procedure.is_pure() || !may_reach(at.definition(procedure).unwrap_or(procedure), &read));
        require!(is_apart, "the defined assignment may change `{value}`, and so needs a copy of it");
        let name = self.name_for(procedure)?;
        self.line(format!("call {name}({target}, {value})"));
        Ok(())
    }

    /// Imports a procedure that has no name here.
    fn name_for(&mut self, procedure: Node<'a>) -> Proof<String> {
        let own =
            procedure.unit_name().ok_or_else(|| reason!("the header of the defined assignment does not parse"))?;
        if self.at.scope().procedure_named(own.lower()) == Some(procedure) {
            return Ok(own.to_string());
        }
        let module = procedure.host().filter(|host| host.first_word() == "module" && host.opens(Construct::Module));
        let module =
            module.filter(|&module| module.exports(own.lower()) && self.at.ancestors().all(|outer| outer != module));
        let module = module
            .and_then(Node::unit_name)
            .ok_or_else(|| reason!("`{own}` is private, so it cannot be called by name"))?;
        let name = self.name("assign");
        self.open(Frame::block(
            Declarations::default().import(Module::Named(&module.to_string()), &[(&name, own.to_string())]),
        ));
        Ok(name)
    }
}
