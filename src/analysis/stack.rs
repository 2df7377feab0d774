//! What a thread keeps on its stack.

use super::effects::Mode;
use crate::sema::{Attributes, Entity, Node};
use crate::syntax::{Category, Expr, Head, Stmt};

impl Entity<'_> {
    /// Whether it is an array that needs a dynamic stack, if a thread is to have its own.
    pub fn has_runtime_size(&self) -> bool {
        let at = self.declaring_scope();
        let is_variable = |bound: &Expr| {
            at.effects_of(bound).accesses.iter().any(|access| {
                at.variable(access.name).is_ok_and(|used| {
                    !used.has(Attributes::PARAMETER)
                        && (access.mode != Mode::Inquire || used.constant_bounds().is_none())
                })
            })
        };
        let bounds_vary = || {
            self.explicit_bounds().is_none_or(|bounds| {
                bounds.iter().any(|&(lower, upper)| lower.into_iter().chain([upper]).any(is_variable))
            })
        };
        self.rank().is_ok_and(|rank| rank > 0)
            && !self.has(Attributes::POINTER)
            && self.constant_bounds().is_none()
            && bounds_vary()
    }

    /// What it takes in registers, if it is a number or an array of them whose bounds are constants.
    pub fn register_bytes(&self) -> Option<i64> {
        let element = match self.category().ok()? {
            Category::Integer | Category::Logical => self.kind().unwrap_or(4).max(4),
            Category::Real => self.kind().unwrap_or(8),
            Category::Complex => 2 * self.kind().unwrap_or(8),
            _ => return None,
        };
        self.element_count()?.checked_mul(element)
    }
}

impl<'a> Node<'a> {
    /// The local arrays that this statement declares, apart from allocatable ones and pointers.
    pub fn stack_arrays(self) -> Vec<Entity<'a>> {
        let Some(Stmt::Declaration(declaration)) = (self.head() == Head::Specification).then(|| self.syntax()) else {
            return Vec::new();
        };
        let arrays =
            declaration.declarators.iter().filter(|own| own.dimensions.is_some() || declaration.dimensions.is_some());
        let variables = arrays.filter_map(|own| self.variable(&own.name).ok());
        let is_elsewhere = Attributes::ALLOCATABLE | Attributes::POINTER | Attributes::PARAMETER;
        variables.filter(|own| own.scope == self.scope() && own.is_local() && !own.has(is_elsewhere)).collect()
    }
}
