//! The mappers and the reductions that the user has declared for a type.

use crate::message::{Proof, reason};
use crate::omp::{Clause, ClauseKind};
use crate::sema::{Entity, Lookup, Node, Region};
use crate::source::words::{mentions, name_spans};
use crate::syntax::{Category, Fragment};

/// A `declare reduction`. Each part is a statement about OpenMP's `omp_out`, `omp_in`, `omp_priv` and `omp_orig`.
pub struct DeclaredReduction {
    pub combiner: String,
    /// Empty if the type's default values serve.
    pub initialiser: String,
}

impl<'a> Node<'a> {
    /// The directives that may declare something for a type: those of the units around, and of the type's module.
    fn declarations_for(self, definition: Self) -> impl Iterator<Item = Region<'a>> {
        let module = definition
            .unit()
            .unit_name()
            .and_then(|own| self.find_module_source(own.lower()))
            .unwrap_or(definition.unit());
        let scopes = self.ancestors().chain([module]).filter(|scope| scope.unit() == *scope);
        scopes.flat_map(Node::children).filter_map(Node::region)
    }

    /// The `declare mapper` of a lower-case name for a type, with its variable.
    pub fn mapper(self, definition: Self, name: &str) -> Option<(Region<'a>, Fragment)> {
        self.declarations_for(definition).find_map(|region| {
            let mapper = region.directive.declared_mapper().filter(|mapper| mapper.name == name)?;
            (mapper.type_name.lower() == definition.unit_name()?.lower()).then_some((region, mapper.variable))
        })
    }

    /// What a `reduction` clause of this directive does with a record. Fails unless its code means the same here.
    pub fn declared_reduction(self, clause: &Clause, definition: Self) -> Proof<DeclaredReduction> {
        let operator = clause.qualifier().map(|operator| operator.compact()).unwrap_or_default();
        let found = self.declarations_for(definition).find_map(|region| {
            let (name, types, combiner) = region.directive.declared_reduction()?;
            let own = definition.unit_name()?;
            (name.compact() == operator && types.iter().any(|listed| mentions(listed.lower(), own.lower())))
                .then_some((region, combiner))
        });
        let (region, combiner) =
            found.ok_or_else(|| reason!("the `declare reduction` of `{operator}` was not found"))?;
        let statement = |code: &Fragment| {
            let text = code.lower();
            let outer = name_spans(text).map(|span| &text[span]);
            let meaning = |at: Self, name| {
                if let Lookup::Found(entity) = at.lookup(name) {
                    Some((entity.scope.qualified_name(), entity.name.compact()))
                } else {
                    None
                }
            };
            if let Some(hidden) = outer
                .filter(|name| !name.starts_with("omp_"))
                .find(|name| meaning(region.node, name) != meaning(self, name))
            {
                return Err(reason!("`{hidden}` does not mean here what it does in the `declare reduction`"));
            }
            Ok(if code.base_name().starts_with("omp_") { code.to_string() } else { format!("call {code}") })
        };
        let initialiser = region.directive.clause(ClauseKind::Initializer).and_then(|clause| clause.arguments.as_ref());
        Ok(DeclaredReduction {
            combiner: statement(&combiner)?,
            initialiser: initialiser.map(statement).transpose()?.unwrap_or_default(),
        })
    }
}

impl<'a> Region<'a> {
    /// The first scalar of derived type in its `reduction` clauses.
    pub fn reduced_record(self) -> Option<&'a Fragment> {
        let is_record = |own: Entity| own.rank() == Ok(0) && own.category() == Ok(Category::Derived);
        self.directive().reductions().map(|(_, name)| name).find(|name| self.node.variable(name).is_ok_and(is_record))
    }
}
