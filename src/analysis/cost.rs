//! How much code a call brings into its caller.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::Procedures;
use super::calls::Edge;
use super::effects::Access;
use super::inlining::is_kept_out_of_line;
use crate::sema::{Node, NodeKey};
use crate::source::words::unquoted;
use crate::source::{Class, MAX_DEPTH};
use crate::syntax::{Construct, Head};

/// In operations: arithmetic operators, subscript lists, components and assignments.
///
/// Other rules make a callee longer. Each limit is compared with the count that they can only move further past
/// it, so a call that gets no directive now gets none from a second run.
#[derive(Clone, Copy, Default)]
pub struct Size {
    /// Of the statements that use no BLOCK's variable, as new code does, and through the calls that may be inlined.
    pub at_least: usize,
    /// Of all statements, and through all calls.
    pub at_most: usize,
    /// It makes a call that cannot be followed, and so may come back to its caller.
    pub is_open: bool,
    /// It holds a STOP. The trap that replaces one gives an out-of-line function a dynamic stack.
    pub stops: bool,
}

impl Size {
    const UNKNOWN: Self = Self { at_least: 0, at_most: 0, is_open: true, stops: false };

    pub fn plus(self, other: Self) -> Self {
        Self {
            at_least: self.at_least.saturating_add(other.at_least),
            at_most: self.at_most.saturating_add(other.at_most),
            is_open: self.is_open || other.is_open,
            stops: self.stops || other.stops,
        }
    }
}

#[derive(Default)]
pub struct Sizes {
    known: RefCell<FxHashMap<NodeKey, Size>>,
    depth: Cell<usize>,
}

impl Procedures {
    /// With all that the callee calls. Of several candidates, the largest.
    pub fn size_of_call(&self, edge: &Edge) -> Size {
        let sizes = edge.targets.iter().map(|&target| self.size_of(target));
        sizes.max_by_key(|size| (size.is_open, size.at_most)).unwrap_or(Size::UNKNOWN)
    }

    fn size_of(&self, procedure: Node) -> Size {
        let sizes = &self.sizes;
        if let Some(&known) = sizes.known.borrow().get(&procedure.key()) {
            return known;
        }
        if !procedure.has_body() || sizes.depth.get() > MAX_DEPTH {
            return Size { is_open: !procedure.mentions("bind"), ..Size::default() };
        }
        if self.graph.is_recursive(procedure) {
            return Size::default();
        }
        sizes.depth.set(sizes.depth.get() + 1);
        let statements = procedure.own_statements().filter(|node| node.class == Class::Code);
        let own = statements.filter(|node| node.head() != Head::Specification).map(of_statement);
        let called = procedure.own_edges().map(|edge| {
            let size = self.size_of_call(&edge);
            Size { at_least: if is_kept_out_of_line(&edge) { 0 } else { size.at_least }, ..size }
        });
        let size = own.chain(called).fold(Size::default(), Size::plus);
        sizes.depth.set(sizes.depth.get() - 1);
        sizes.known.borrow_mut().insert(procedure.key(), size);
        size
    }
}

/// Of the statement alone, without what it calls.
pub fn operations(statement: Node) -> usize {
    unquoted(statement.text().lower()).filter(|(_, byte)| b"+-*/(%=".contains(byte)).count()
}

fn of_statement(statement: Node) -> Size {
    let operations = operations(statement);
    let is_of_block =
        |access: &Access| statement.variable(access.name).is_ok_and(|variable| variable.scope.opens(Construct::Block));
    let may_be_generated = statement.needs_openmp
        || (statement.scope() != statement.unit() && statement.effects().accesses.iter().any(is_of_block));
    let stops = statement.stops();
    Size { at_least: if may_be_generated { 0 } else { operations }, at_most: operations, is_open: false, stops }
}
