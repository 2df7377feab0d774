//! Reduction operators, for reductions that are done by hand with atomic updates.

use crate::message::{Proof, reason};
use crate::omp::Operator;
use crate::sema::{Entity, Node};
use crate::syntax::Category;

impl Operator {
    /// The value that leaves the other operand as it is.
    pub fn identity(&self, at: Node, variable: &Entity, name: &str) -> Proof<String> {
        let category = require_atomic_type(variable)?;
        at.require_intrinsics(if matches!(self, Self::Max | Self::Min) { &["huge"] } else { &[] })?;
        Ok(match self {
            Self::Max if category == Category::Integer => format!("-huge({name}) - 1"),
            Self::Max => format!("-huge({name})"),
            Self::Min => format!("huge({name})"),
            Self::Multiply => "1".into(),
            Self::Iand => "-1".into(),
            Self::And | Self::Eqv => ".true.".into(),
            Self::Or | Self::Neqv => ".false.".into(),
            _ => "0".into(),
        })
    }

    pub fn update(&self, target: &str, value: &str) -> String {
        match self.is_function() {
            true => format!("{target} = {self}({target}, {value})\n"),
            false => format!("{target} = {target} {self} {value}\n"),
        }
    }

    pub fn atomic_update(&self, target: &str, value: &str) -> String {
        format!("!$omp atomic update\n{}", self.update(target, value))
    }
}

pub fn require_atomic_type(variable: &Entity) -> Proof<Category> {
    match variable.category()? {
        category @ (Category::Integer | Category::Real | Category::Logical)
            if variable.kind().is_none_or(|kind| kind <= 8) =>
        {
            Ok(category)
        }
        _ => Err(reason!("the device has no atomic update for the type of `{}`", variable.name)),
    }
}
