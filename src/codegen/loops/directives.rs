//! What remains of a combined directive once its loop or its data-sharing clauses are carried out by hand.

use itertools::Itertools;

use crate::omp::{Clause, ClauseKind, DefaultSharing, Directive, Leaf};
use crate::sema::Region;

/// At most two directives: `target teams`, and `parallel` inside it.
pub struct Directives {
    /// Each with its clauses, from the outside inwards.
    levels: Vec<(Vec<Leaf>, Vec<String>)>,
}

impl Directives {
    /// Keeps the clauses that are not about data sharing or about the loop.
    pub fn new(region: Region, leaves: &[Leaf], keeps_nowait: bool) -> Self {
        let (outer, inner) =
            leaves.split_at(leaves.iter().position(|&leaf| leaf == Leaf::Teams).map_or(0, |at| at + 1));
        let levels = [outer.to_vec(), inner.to_vec()];
        let mut directives = Self {
            levels: levels.into_iter().filter(|leaves| !leaves.is_empty()).map(|leaves| (leaves, Vec::new())).collect(),
        };
        for clause in &region.directive().clauses {
            directives.add(owners(region.directive(), clause), clause.text.to_string());
        }
        if keeps_nowait && region.has_clause(ClauseKind::Nowait) {
            directives.add(&[Leaf::Target], "nowait".into());
        }
        directives
    }

    pub fn make_synchronous(&mut self) {
        self.levels.iter_mut().for_each(|(_, clauses)| clauses.retain(|clause| clause != "nowait"));
    }

    pub fn has(&self, leaf: Leaf) -> bool {
        self.levels.iter().any(|(leaves, _)| leaves.contains(&leaf))
    }

    /// Adds a clause to each directive that has one of the leaves.
    pub fn add(&mut self, owners: &[Leaf], clause: String) {
        for (_, clauses) in self.levels.iter_mut().filter(|(leaves, _)| leaves.iter().any(|leaf| owners.contains(leaf)))
        {
            clauses.push(clause.clone());
        }
    }

    /// `for_each_team` is code that goes just outside the `parallel`.
    pub fn open(&self, for_each_team: &str) -> String {
        let lines = self.levels.iter().map(|(leaves, clauses)| {
            let before = if leaves[..] == [Leaf::Parallel] { for_each_team } else { "" };
            format!("{before}!$omp {} {}\n", Directive::spell(leaves), clauses.iter().join(" "))
        });
        lines.collect()
    }

    pub fn close(&self, for_each_team: &str) -> String {
        let lines = self.levels.iter().rev().map(|(leaves, _)| {
            let after = if leaves[..] == [Leaf::Parallel] { for_each_team } else { "" };
            format!("!$omp end {}\n{after}", Directive::spell(leaves))
        });
        lines.collect()
    }
}

/// The constructs that a clause is for, by OpenMP's rules for combined directives.
fn owners(directive: &Directive, clause: &Clause) -> &'static [Leaf] {
    use crate::omp::ClauseKind::*;
    match (clause.kind, (clause.kind == If).then(|| clause.construct()).flatten()) {
        (Map | Defaultmap | Device | Depend | IsDevicePtr | HasDeviceAddr, _) | (If, Some(Leaf::Target)) => {
            &[Leaf::Target]
        }
        (NumTeams, _) | (If, Some(Leaf::Teams)) => &[Leaf::Teams],
        (ThreadLimit, _) => &[Leaf::Target, Leaf::Teams],
        (NumThreads | ProcBind, _) | (If, Some(Leaf::Parallel)) => &[Leaf::Parallel],
        (If, None) => &[Leaf::Target, Leaf::Parallel],
        // `default(none)` only asks for a check, which `invalid-directive` has made.
        (Default, _) if directive.default_sharing() == Some(DefaultSharing::None) => &[],
        (Default | Shared, _) => &[Leaf::Teams, Leaf::Parallel],
        _ => &[],
    }
}
