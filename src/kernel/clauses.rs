//! What a construct's clauses ask for.

use crate::message::{Proof, reason};
use crate::omp::ClauseKind::*;
use crate::omp::{Clause, ClauseKind, Leaf};
use crate::sema::Region;

/// Whether the code that stands in for a construct knows what to do with the clause.
fn is_known(kind: ClauseKind) -> bool {
    !matches!(
        kind,
        Copyin
            | DeviceType
            | Doacross
            | Enter
            | Filter
            | From
            | Link
            | List
            | TaskReduction
            | To
            | UseDeviceAddr
            | UseDevicePtr
            | UsesAllocators
            | Unknown
    )
}

pub fn require_known_clauses(region: Region) -> Proof<()> {
    match region.directive.clauses.iter().find(|clause| !is_known(clause.kind)) {
        Some(clause) => Err(reason!("the clause `{}` is not known", clause.text)),
        None => Ok(()),
    }
}

/// The `if` clause that can switch off a `parallel` on the device or under `teams`.
pub fn parallel_condition(region: Region<'_>) -> Option<&Clause> {
    // Where `target parallel` is switched off as a whole, the host runs it properly.
    let plain_counts = !region.has(Leaf::Target) || region.has(Leaf::Teams);
    let mut clauses = region.directive().clauses_of(ClauseKind::If).filter(|_| region.has(Leaf::Parallel));
    clauses.find(|clause| clause.construct().map_or(plain_counts, |leaf| leaf == Leaf::Parallel))
}

impl Region<'_> {
    /// The value of a clause's argument, if it is a constant.
    pub fn constant(self, kind: ClauseKind) -> Option<i64> {
        self.node.integer(self.directive.clause(kind)?.expr()?)
    }

    pub fn has_one_thread(self) -> bool {
        self.constant(ClauseKind::NumThreads) == Some(1)
    }
}
