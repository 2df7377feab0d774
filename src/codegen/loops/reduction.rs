//! ReducingCall operators, for reductions that are done by hand with atomic updates.

use crate::kernel::Operator;
use crate::message::{Proof, reason};
use crate::sema::{Entity, Node};
use crate::syntax::Category;

impl Operator {
    /// The value that leaves the other operand as it is.
    pub fn identity(&self, at: Node, variable: &Entity, name: &str) -> Proof<String> {
        let category = require_atomic_type(variable)?;
        at.require_intrinsics(if matches!(self.0.as_str(), "max" | "min") { &["huge"] } else { &[] })?;
        Ok(match self.0.as_str() {
            "max" if category == Category::Integer => format!("-huge({name}) - 1"),
            "max" => format!("-huge({name})"),
            "min" => format!("huge({name})"),
            "*" => "1".into(),
            "iand" => "-1".into(),
            ".and." | ".eqv." => ".true.".into(),
            ".or." | ".neqv." => ".false.".into(),
            _ => "0".into(),
        })
    }

    pub fn atomic_update(&self, target: &str, value: &str) -> String {
        let operator = &self.0;
        match operator.starts_with(char::is_alphabetic) {
            true => format!("!$omp atomic update\n{target} = {operator}({target}, {value})\n"),
            false => format!("!$omp atomic update\n{target} = {target} {operator} {value}\n"),
        }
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
