//! Which procedures a statement calls, followed into the modules of other files.

use itertools::Itertools;

use super::effects::CallKind;
use crate::sema::{Attributes, Binding, Entity, Lookup, Node};
use crate::source::words::names;
use crate::syntax::{Category, Expr, ExprKind, Fragment, Head};

/// One call of the user's code.
#[derive(Clone)]
pub struct Edge<'a> {
    pub statement: Node<'a>,
    pub name: &'a Expr,
    pub arguments: &'a [Expr],
    /// The whole function reference; `None` for a CALL statement.
    pub reference: Option<&'a Expr>,
    /// The procedures that it may be: definitions where they are found, else interfaces. Empty if unknown.
    pub targets: Vec<Node<'a>>,
    /// The object of a type-bound call, with the position of the dummy that takes it.
    passed: Option<(usize, &'a Expr)>,
}

impl<'a> Edge<'a> {
    /// The one procedure that it calls, if that is certain.
    pub fn target(&self) -> Option<Node<'a>> {
        self.targets.iter().copied().exactly_one().ok()
    }

    /// The actual argument for a target's dummy, which has this position and lower-case name.
    pub fn actual(&self, position: usize, dummy: &str) -> Option<&'a Expr> {
        match self.passed {
            Some((at, object)) if at == position => Some(object),
            Some((at, _)) if at < position => crate::syntax::argument(self.arguments, position - 1, dummy),
            _ => crate::syntax::argument(self.arguments, position, dummy),
        }
    }

    /// Whether the arguments can match a specific procedure's dummies.
    fn fits(&self, procedure: Node<'a>) -> bool {
        procedure.dummies().iter().enumerate().all(|(position, name)| {
            let Ok(dummy) = procedure.variable(name) else { return true };
            let Some(actual) = self.actual(position, name.lower()) else { return dummy.has(Attributes::OPTIONAL) };
            let Ok(designator) = self.statement.designator(actual) else { return true };
            let ranks = [designator.rank(self.statement).ok(), dummy.rank().ok()];
            let entities = [&designator.last().entity, &dummy];
            let intrinsic = |entity: &Entity| {
                entity.category().ok().map(|own| if own == Category::Polymorphic { Category::Derived } else { own })
            };
            let takes_any_type = dummy.category() == Ok(Category::Polymorphic);
            (procedure.has_prefix("elemental") || may_agree(ranks))
                && (takes_any_type || may_agree(entities.map(intrinsic)) && may_agree(entities.map(Entity::kind)))
        })
    }
}

fn may_agree<T: PartialEq>(pair: [Option<T>; 2]) -> bool {
    !matches!(pair, [Some(one), Some(other)] if one != other)
}

impl<'a> Node<'a> {
    /// The calls by name in this statement, apart from those of intrinsic and library procedures.
    pub fn edges(self) -> Vec<Edge<'a>> {
        let calls = self
            .effects()
            .calls
            .iter()
            .filter(|call| matches!(call.kind, CallKind::Procedure { .. } | CallKind::Unknown));
        let edges = calls.map(|call| {
            let (name, arguments, reference) = (call.name, call.arguments, call.reference);
            let mut edge = Edge { statement: self, name, arguments, reference, targets: Vec::new(), passed: None };
            match (&call.kind, &name.kind) {
                (CallKind::Procedure { .. }, _) => edge.targets = self.candidates(call),
                (_, ExprKind::Member(object, binding)) => edge = bound(&edge, object, binding).unwrap_or(edge),
                _ if self.may_be_external(name.text.lower()) => edge.targets.extend(self.external(name.text.lower())),
                _ => {}
            }
            if edge.targets.len() > 1 {
                edge.targets = edge.targets.iter().copied().filter(|&candidate| edge.fits(candidate)).collect();
            }
            edge.targets.iter_mut().for_each(|target| *target = self.definition(*target).unwrap_or(*target));
            edge
        });
        edges.collect()
    }

    /// For a procedure: the calls in its own executable statements.
    pub fn own_edges(self) -> impl Iterator<Item = Edge<'a>> {
        self.own_statements().filter(|node| node.head() != Head::Specification).flat_map(Self::edges)
    }
}

/// Resolves a type-bound call, unless an extension of the object's type could override it.
fn bound<'a>(edge: &Edge<'a>, object: &'a Expr, binding: &Fragment) -> Option<Edge<'a>> {
    let holder = edge.statement.designator(object).ok()?.last().entity.clone();
    let (definition, is_exact) = (holder.derived_type().ok()??, holder.category() == Ok(Category::Derived));
    let specific = |name: &str| {
        let Binding { procedure, passed, .. } =
            definition.binding(name).filter(|own| is_exact || !own.is_overridable)?;
        Some(Edge { targets: vec![procedure], passed: passed.map(|position| (position, object)), ..edge.clone() })
    };
    let statement = definition.binding_statement(binding.lower())?;
    if statement.first_word() != "generic" {
        return specific(binding.lower());
    }
    // A generic binding may be extended by another statement, here or in a parent type.
    let is_only = definition.parent_type() == Ok(None)
        && definition.children().filter(|child| child.mentions(binding.lower())).count() == 1;
    let specifics = names(statement.text().lower().split_once("=>").filter(|_| is_only)?.1).map(specific);
    specifics.collect::<Option<Vec<_>>>()?.into_iter().filter(|edge| edge.fits(edge.targets[0])).exactly_one().ok()
}

impl<'a> Edge<'a> {
    /// For a type-bound call that the object's dynamic type decides: the object, with its declared type.
    pub fn polymorphic_object(&self) -> Option<(&'a Expr, Node<'a>)> {
        let ExprKind::Member(object, binding) = &self.name.kind else { return None };
        let holder = self.statement.designator(object).ok()?.last().entity.clone();
        let definition = holder.derived_type().ok()??;
        let is_dynamic = definition.binding_statement(binding.lower()).is_some()
            && definition.binding(binding.lower()).is_none_or(|own| own.is_overridable);
        (is_dynamic && holder.category() == Ok(Category::Polymorphic)).then_some((object, definition))
    }

    /// The procedure pointer that it goes through, if that is a variable.
    pub fn pointer(&self) -> Option<Entity<'a>> {
        let Lookup::Found(entity) = self.statement.lookup(self.name.name()?) else { return None };
        (entity.has(Attributes::POINTER) && entity.category() == Ok(Category::Procedure)).then_some(entity)
    }
}
