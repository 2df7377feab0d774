//! The device that a directive works on.

use super::code::Frame;
use crate::message::{Proof, require};
use crate::omp::{ClauseKind, Leaf};
use crate::sema::{Node, Region};
use crate::syntax::{Expr, Fragment};

/// Which device a directive works on, and whether it does. Code that is added beside it must do the same.
pub struct Destination {
    pub device: Option<Fragment>,
    pub condition: Option<Fragment>,
}

impl Destination {
    pub fn of(region: Region) -> Proof<Self> {
        let mut conditions = region.directive.clauses_of(ClauseKind::If);
        let condition = conditions
            .find(|clause| matches!(clause.construct(), None | Some(Leaf::Target | Leaf::TargetData | Leaf::Transfer)));
        let [device, condition] = [region.directive.clause(ClauseKind::Device), condition].map(|clause| clause?.expr());
        for expr in device.iter().chain(&condition) {
            require_repeatable(region.node, expr)?;
        }
        Ok(Self { device: device.map(|expr| expr.text.clone()), condition: condition.map(|expr| expr.text.clone()) })
    }

    pub fn clauses(&self) -> Vec<String> {
        let clauses = [("device", &self.device), ("if", &self.condition)];
        clauses.iter().filter_map(|(name, value)| Some(format!("{name}({})", value.as_ref()?))).collect()
    }

    /// What keeps other statements from running where the directive does nothing.
    pub fn guard(&self) -> Frame {
        self.condition.as_ref().map(Frame::when).unwrap_or_default()
    }

    /// With a further condition.
    pub fn clauses_if(&self, test: &str) -> Vec<String> {
        let condition = self.condition.as_ref().map_or(test.to_owned(), |own| format!("({own}) .and. {test}"));
        Self { device: self.device.clone(), condition: Some(Fragment::new(&condition)) }.clauses()
    }
}

pub fn require_repeatable(at: Node, expr: &Expr) -> Proof<()> {
    let has_effects = at.effects_of(expr).may_have_side_effects();
    require!(!has_effects, "`{expr}` calls a function that may have side effects");
    Ok(())
}
