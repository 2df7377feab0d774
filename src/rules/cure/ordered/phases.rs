//! Cuts the body of an ordered loop into what comes before, in and after its ordered part.

use std::ops::Range;

use super::ordered_directives;
use crate::analysis::Access;
use crate::kernel::{Loop, Nest};
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::sema::{Attributes, Node};
use crate::source::Class;
use crate::syntax::Stmt;

pub struct Phases<'p, 'a> {
    nest: &'p Nest<'a>,
    /// Before, ordered, and after. Each holds whole constructs, so the second may hold more than it must.
    pub runs: [Range<usize>; 3],
}

impl<'p, 'a> Phases<'p, 'a> {
    pub fn of(cx: &Context, nest: &'p Nest<'a>) -> Proof<Self> {
        let (region, inner) = (nest.region, nest.innermost());
        let has_dependences =
            region.directive.clause(ClauseKind::Ordered).is_some_and(|clause| clause.arguments.is_some());
        require!(!has_dependences, "its iterations depend on one another");
        require!(!nest.statements().any(|node| matches!(node.syntax().action(), Stmt::Goto(_))), "it has a GOTO");
        let mut parts: Vec<_> = ordered_directives(region).map(|inner| inner.ids()).collect();
        // An iteration runs at most one ordered region.
        if !ordered_directives(region).any(|ordered| ordered.node.parent() == Some(inner)) {
            for call in nest.statements().filter(|node| calls_ordered_code(*node)) {
                require!(
                    cx.is_build(),
                    "line {} may call an `ordered` region, which other compilers want in an ordered loop",
                    call.line()
                );
                parts.push(call.id..call.id + 1);
            }
        }
        let whole = |id: usize| {
            let node = inner.at(id);
            let constructs = [node].into_iter().chain(node.ancestors()).map(|outer| outer.id..outer.last().id + 1);
            let around = constructs
                .chain(node.enclosing_regions().map(|outer| outer.ids()))
                .filter(|ids| ids.start >= nest.body.start);
            around.fold(id..id + 1, |all, ids| all.start.min(ids.start)..all.end.max(ids.end))
        };
        let start = parts
            .iter()
            .map(|ids| whole(ids.start).start)
            .min()
            .ok_or_else(|| reason!("it has no `ordered` region"))?;
        let start = inner.at(start).compiler_directives().last().map_or(start, |directive| directive.id);
        let end = parts.iter().map(|ids| whole(ids.end - 1).end).max().unwrap_or(start);
        require!(
            inner.implies(inner.at(start)) && inner.implies(inner.at(end - 1)),
            "its `ordered` region is under a preprocessor condition"
        );
        let phases = Self { nest, runs: [nest.body.start..start, start..end, end..nest.body.end] };
        require!(phases.has_work(0) || phases.has_work(2), "all of its body is ordered");
        Ok(phases)
    }

    pub fn ordered(&self) -> Range<usize> {
        self.runs[1].clone()
    }

    pub fn statements(&self, phase: usize) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.nest.innermost().span_of(self.runs[phase].clone()).filter(|node| node.class == Class::Code)
    }

    pub fn has_work(&self, phase: usize) -> bool {
        self.statements(phase).any(|node| node.first_word() != "continue")
    }

    /// Checks that the phases of different iterations may run in any order, as far as shared data goes.
    /// A program that is free of races passes, unless it can count on how one thread orders its iterations.
    pub fn require_independent(&self, knows_its_threads: bool) -> Proof<()> {
        let region = self.nest.region;
        let mut shared: Vec<(usize, Node, Access)> = Vec::new();
        for (phase, node) in (0..3).flat_map(|phase| self.statements(phase).map(move |node| (phase, node))) {
            let effects = node.effects();
            let has_unseen_effects = effects.may_have_side_effects();
            require!(
                !(knows_its_threads && has_unseen_effects),
                "line {} calls a procedure that is not pure",
                node.line()
            );
            let is_own = |access: &Access| region.is_private_at(node, access.name);
            shared.extend(
                effects.accesses.iter().copied().filter(|access| !is_own(access)).map(|access| (phase, node, access)),
            );
        }
        for (phase, node, write) in shared.iter().filter(|(_, _, access)| access.mode.writes()) {
            let is_own_element = self.nest.loops.iter().all(|Loop { counter, .. }| {
                write.designator.children().iter().any(|subscript| subscript.name() == counter.index.name())
            });
            let may_alias = |node: &Node, access: &Access| {
                node.variable(access.name).is_ok_and(|variable| {
                    variable.has(Attributes::POINTER | Attributes::TARGET | Attributes::EQUIVALENCE)
                })
            };
            let clash = shared.iter().find(|(other_phase, other_node, other)| {
                let is_same_variable = other.name.lower() == write.name.lower();
                let is_same_element =
                    is_own_element && other.designator.text.compact() == write.designator.text.compact();
                other_phase != phase
                    && if is_same_variable {
                        !is_same_element
                    } else {
                        knows_its_threads && may_alias(node, write) && may_alias(other_node, other)
                    }
            });
            if let Some((_, other, _)) = clash {
                return Err(reason!(
                    "line {} uses what line {} writes, in another part of the loop",
                    other.line(),
                    node.line()
                ));
            }
        }
        Ok(())
    }
}

/// Whether a statement may reach an `ordered` directive in a procedure.
fn calls_ordered_code(statement: Node) -> bool {
    let may_be_ordered =
        |node: Node| node.has_unseen_effects() || node.region().is_some_and(|own| own.has(Leaf::Ordered));
    statement.class == Class::Code && statement.first_reaching(statement.id..statement.id + 1, may_be_ordered).is_some()
}
