//! What is known about each line from the earlier rounds of a rewrite.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use super::{ALL, Phase, Rule};
use crate::edit::Written;
use crate::sema::Node;

/// A set of rules, by their places in the registry.
type Rules = u64;

#[derive(Clone, Default)]
struct Line {
    /// Its site has to be looked at again.
    is_pending: Cell<bool>,
    /// The cures that found nothing to do or to say about the statement that starts here.
    cleared_by: Cell<Rules>,
}

pub struct Progress {
    lines: Vec<Line>,
    pub is_first_round: bool,
    /// Rules whose fix broke the code, each with the line of the input at which it was proposed.
    barred: RefCell<Vec<(&'static str, usize)>>,
}

const _: () = assert!(ALL.len() <= Rules::BITS as usize);

fn bit(rule: &Rule) -> Rules {
    ALL.iter().position(|own| std::ptr::eq(*own, rule)).map_or(0, |position| 1 << position)
}

impl Progress {
    pub fn new(line_count: usize) -> Self {
        Self {
            lines: vec![Line { is_pending: Cell::new(true), ..Line::default() }; line_count],
            is_first_round: true,
            barred: RefCell::default(),
        }
    }

    /// For the edited text, given each of its lines' old line. What is known of a whole site holds for new
    /// lines in it; what is known of a statement does not.
    pub fn after_edits(&self, lines: &[(usize, Written)]) -> Self {
        let site_rules = ALL.iter().filter(|rule| !rule.looks_at_statements()).fold(0, |rules, rule| rules | bit(rule));
        let lines = lines.iter().map(|&(old, written)| {
            let old = &self.lines[old];
            let kept = if written == Written::Anew { site_rules } else { Rules::MAX };
            Line {
                is_pending: Cell::new(old.is_pending.get() || written != Written::No),
                cleared_by: Cell::new(old.cleared_by.get() & kept),
            }
        });
        Self { lines: lines.collect(), is_first_round: false, barred: self.barred.clone() }
    }

    fn of(&self, root: Node, ids: Range<usize>) -> &[Line] {
        &self.lines[root.at(ids.start).lines.start..root.at(ids.end - 1).lines.end.max(root.at(ids.start).lines.end)]
    }

    pub fn is_pending(&self, root: Node, ids: Range<usize>) -> bool {
        self.of(root, ids).iter().any(|line| line.is_pending.get())
    }

    /// Ends the round for all lines; [`Self::set_pending`] then names those that go on.
    pub fn settle(&self) {
        self.lines.iter().for_each(|line| line.is_pending.set(false));
    }

    pub fn set_pending(&self, root: Node, ids: Range<usize>) {
        self.of(root, ids).iter().for_each(|line| line.is_pending.set(true));
    }

    /// Tells whether a rule has cleared all the given statements.
    pub fn cleared(&self, rule: &Rule) -> impl Fn(Node, Range<usize>) -> bool {
        let bit = bit(rule);
        move |root, ids| self.of(root, ids).iter().all(|line| line.cleared_by.get() & bit != 0)
    }

    /// Records that a cure found nothing in the given statements. A speed rule always looks again.
    pub fn clear(&self, rule: &Rule) -> impl Fn(Node, Range<usize>) {
        let bit = if rule.phase == Phase::Optimise { 0 } else { bit(rule) };
        move |root, ids| self.of(root, ids).iter().for_each(|line| line.cleared_by.set(line.cleared_by.get() | bit))
    }

    pub fn bar(&self, rule: &Rule, node: Node) {
        self.barred.borrow_mut().push((rule.name, node.input_line()));
    }

    pub fn is_barred(&self, rule: &Rule, node: Node) -> bool {
        self.barred.borrow().contains(&(rule.name, node.input_line()))
    }

    /// Has every rule look at the statements again.
    pub fn reopen(&self, root: Node, ids: Range<usize>) {
        self.of(root, ids).iter().for_each(|line| line.cleared_by.set(0));
    }
}
