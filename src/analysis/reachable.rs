//! What can run because a statement does, at any depth of calls.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::effects::CallKind;
use crate::sema::{Node, NodeKey, Region};

/// Gives the statements of each procedure once, however many calls lead to it.
#[derive(Default)]
struct Search {
    seen: FxHashSet<NodeKey>,
}

impl Search {
    /// Those that no earlier statement of this search has reached.
    fn called_by<'a>(&mut self, statement: Node<'a>) -> Vec<Node<'a>> {
        let (mut found, mut caller) = (Vec::new(), Some(statement));
        let mut next = 0;
        while let Some(node) = caller {
            let procedures = node.callees().into_iter().flatten();
            found.extend(
                procedures.filter(|procedure| self.seen.insert(procedure.key())).flat_map(Node::own_statements),
            );
            caller = found.get(next).copied();
            next += 1;
        }
        found
    }
}

impl<'a> Node<'a> {
    /// For each call of the user's code, named or not, the procedures that it may be. Empty if unknown.
    pub(super) fn callees(self) -> Vec<Vec<Self>> {
        let mut callees: Vec<_> = self.edges().into_iter().map(|edge| edge.targets).collect();
        for call in self.effects().calls.iter().filter(|call| call.is_operation()) {
            callees.push(self.candidates(call).into_iter().map(|own| self.definition(own).unwrap_or(own)).collect());
        }
        callees
    }

    /// Whether it may run impure code whose statements cannot be seen.
    pub fn has_unseen_effects(self) -> bool {
        let is_unseen = |targets: &Vec<Self>| {
            targets.is_empty() || targets.iter().any(|target| !target.has_body() && !target.is_pure())
        };
        (self.hidden && !self.is_remark()) || self.callees().iter().any(is_unseen)
    }

    /// The first statement in a range that passes a test, or whose calls lead to one that does.
    pub fn first_reaching(self, ids: Range<usize>, test: impl Fn(Self) -> bool) -> Option<Self> {
        let mut search = Search::default();
        self.span_of(ids).find(|&node| test(node) || search.called_by(node).into_iter().any(&test))
    }

    /// Whether it asks which team or thread runs it, or how many there are.
    pub fn asks_for_ids(self) -> bool {
        let is_question =
            |name: &str| name.starts_with("omp_get_") && (name.contains("thread") || name.contains("team"));
        self.effects().calls.iter().any(|call| {
            is_question(if let CallKind::Library(name) = &call.kind { name } else { call.name.text.lower() })
        })
    }
}

impl<'a> Region<'a> {
    /// The statements of the procedures that its own lead to.
    pub fn called_statements(self) -> impl Iterator<Item = Node<'a>> {
        let mut search = Search::default();
        self.node.span_of(self.contents()).flat_map(move |node| search.called_by(node))
    }

    /// The regions among them, apart from kernels.
    pub fn called_regions(self) -> impl Iterator<Item = Self> {
        self.called_statements().filter_map(Node::region).filter(|inner| inner.target().is_none())
    }
}
