//! Resolves `q(i)%sf(j, :)` into its parts.

use super::entity::Entity;
use super::node::Node;
use super::symbol::{Attributes, Role};
use crate::message::{Proof, reason, require};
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

    /// Whether the text alone shows that its elements are adjacent in memory.
    pub fn is_simply_contiguous(&self, at: Node) -> bool {
        let entity = &self.last().entity;
        let is_contiguous = match &entity.symbol.role {
            Role::Alias(selector) => {
                entity.scope.designator(selector).ok().is_none_or(|whole| whole.is_simply_contiguous(entity.scope))
            }
            _ => entity.has(Attributes::ALLOCATABLE) || entity.expects_contiguous(),
        };
        is_contiguous && self.leaves_no_gaps(at)
    }

    /// The same, provided that those of the whole array are.
    pub fn leaves_no_gaps(&self, at: Node) -> bool {
        let parents = Designator { parts: self.parts[..self.parts.len() - 1].to_vec(), substring: None };
        let is_whole = |subscript: &&Expr| matches!(subscript.kind, ExprKind::Range([None, None, None]));
        let mut partial = self.last().subscripts.unwrap_or_default().iter().skip_while(is_whole).peekable();
        partial.next_if(|subscript| matches!(subscript.kind, ExprKind::Range([_, _, None])));
        self.substring.is_none()
            && parents.rank(at) == Ok(0)
            && partial.all(|subscript| at.is_scalar(subscript) == Ok(true))
    }

    /// Whether an assignment to it is certain to be allowed.
    pub fn is_definable(&self) -> bool {
        let base = &self.parts[0].entity;
        self.parts.iter().any(|part| part.entity.has(Attributes::POINTER))
            || match &base.symbol.role {
                Role::Alias(selector) => base.scope.designator(selector).is_ok_and(|whole| whole.is_definable()),
                _ => !base.has(Attributes::PROTECTED) && (base.has(Attributes::OUT) || !base.has(Attributes::IN)),
            }
    }

    pub fn has_vector_subscript(&self, at: Node) -> bool {
        let mut subscripts = self.parts.iter().flat_map(|part| part.subscripts.unwrap_or_default());
        subscripts
            .any(|subscript| !matches!(subscript.kind, ExprKind::Range(_)) && at.is_scalar(subscript) == Ok(false))
    }

    /// The variable or component, if it is named without subscripts.
    pub fn whole(&self) -> Option<&Entity<'a>> {
        let last = self.last();
        (last.subscripts.is_none() && self.substring.is_none()).then_some(&last.entity)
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
}
