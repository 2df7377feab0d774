//! Structure constructors and assignments of derived types, component by component.

use super::scalariser::Scalariser;
use crate::analysis::Place;
use crate::message::{Proof, reason, require};
use crate::sema::{Attributes, Entity, Node};
use crate::syntax::{Expr, Head, argument};

impl<'a> Scalariser<'a> {
    /// For a scalar of a compound type. Components that are arrays or compound wait for the next round.
    pub fn assign_components(&mut self, target: &'a Expr, value: &'a Expr, definition: Node<'a>) -> Proof<()> {
        let designator = self.add_target(target)?;
        let is_indirect = Place::new(self.at, &designator, self.spelling).is_through_pointer();
        let mut target = self.section(target)?.element(self, &[])?.0;
        // Assigning a pointer component may change what either side names.
        let moves = definition.type_lifecycle()?.pointers;
        if moves && is_indirect {
            target = self.associate(&target);
        }
        let source = match self.at.designator(value) {
            Ok(_) if !moves => self.section(value)?.element(self, &[])?.0,
            _ => self.scalar(value).map(|text| self.associate(&text))?,
        };
        for component in components(definition)? {
            require!(is_accessible(self.at, &component), "the component `{}` is private", component.name);
            self.assign_component(&target, &component, &format!("{source}%{}", component.name));
        }
        Ok(())
    }

    fn assign_component(&mut self, target: &str, component: &Entity, value: &str) {
        let operator = if component.has(Attributes::POINTER) { "=>" } else { "=" };
        self.line(format!("{target}%{} {operator} {value}", component.name));
    }

    /// Builds a structure constructor in a temporary, whose default values serve for absent components.
    pub fn structure(&mut self, expr: &'a Expr, arguments: &'a [Expr]) -> Proof<String> {
        let own = self.type_of(expr)?;
        let definition = own.definition.ok_or_else(|| reason!("`{expr}` is not a constructor"))?;
        definition.require_plain_values()?;
        let name = self.variable("s", &own)?;
        let mut assigned = 0;
        for (position, component) in components(definition)?.iter().enumerate() {
            let Some(value) = argument(arguments, position, component.name.lower()) else {
                require!(component.symbol.value.is_some(), "`{expr}` gives no value to `{}`", component.name);
                continue;
            };
            component.derived_type()?.map(|own| self.at.require_intrinsic_assignment(own)).transpose()?;
            self.assign_component(&name, component, value.text.spelled());
            assigned += 1;
        }
        require!(assigned == arguments.len(), "`{expr}` gives a parent component");
        Ok(name)
    }
}

/// Inherited ones come first.
fn components(definition: Node) -> Proof<Vec<Entity>> {
    let mut types = vec![definition];
    while let Some(parent) = types[types.len() - 1].parent_type()?.filter(|parent| !types.contains(parent)) {
        types.push(parent);
    }
    Ok(types.into_iter().rev().map(Node::own_components).collect::<Proof<Vec<_>>>()?.concat())
}

fn is_accessible(at: Node, component: &Entity) -> bool {
    let mut statements = component.scope.children().take_while(|statement| statement.head() != Head::Contains);
    let is_private = component.has(Attributes::PRIVATE)
        || (!component.has(Attributes::PUBLIC) && statements.any(|statement| statement.text().lower() == "private"));
    !is_private || at.ancestors().any(|outer| outer == component.scope.unit())
}
