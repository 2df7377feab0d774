//! The variables that a construct takes from outside, and what it does with them.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::analysis::{Access, CallKind, Mode, is_passed_by_value};
use crate::message::Proof;
use crate::omp::{ClauseKind, Leaf};
use crate::sema::{Attributes, Entity, Lookup, Node, Region};
use crate::source::Class;
use crate::source::words::word_spans;
use crate::syntax::{Fragment, Stmt};

impl<'a> Region<'a> {
    /// Whether a statement in it may write the variable, or a nested clause may.
    pub fn may_write(self, name: &str) -> bool {
        self.node.span_of(self.contents()).filter(|node| node.mentions(name)).any(|node| match node.region() {
            Some(inner) => {
                inner.directive.lists_in(&[ClauseKind::Reduction, ClauseKind::Lastprivate, ClauseKind::Linear], name)
            }
            None if matches!(node.syntax(), Stmt::Opaque) => true,
            None => node.effects().accesses.iter().any(|access| access.mode.writes() && access.name.lower() == name),
        })
    }

    /// The words in its statements that mean there what they mean outside it, each once.
    pub fn outer_names(self) -> Vec<Fragment> {
        let (mut seen, mut asked) = (FxHashSet::default(), FxHashSet::default());
        let mut found = Vec::new();
        for node in self.node.span_of(self.contents()).filter(|node| node.class == Class::Code) {
            let text = node.text();
            let is_component = |span: &Range<usize>| text.lower()[..span.start].trim_ascii_end().ends_with('%');
            for span in word_spans(text.lower()).filter(|span| !is_component(span)) {
                let name = &text.lower()[span.clone()];
                let is_outer = || node.scope() == self.node.scope() || node.lookup(name) == self.node.lookup(name);
                if !seen.contains(name) && asked.insert((node.scope().id, name)) && is_outer() {
                    seen.insert(name);
                    found.push(text.part(span));
                }
            }
        }
        found.retain(|name| name.lower().starts_with(|first: char| first.is_ascii_alphabetic()));
        found
    }

    /// The variables from outside it whose values its statements use, each once.
    pub fn outer_variables(self) -> Vec<(&'a Fragment, Entity<'a>)> {
        let used = self.node.span_of(self.contents()).flat_map(|node| {
            let effects = node.effects();
            let is_callee = |access: &Access| {
                effects
                    .calls
                    .iter()
                    .any(|call| matches!(call.kind, CallKind::Unknown) && std::ptr::eq(call.name, access.designator))
            };
            let accesses = effects.accesses.iter().filter(|access| access.mode != Mode::Inquire && !is_callee(access));
            let variables = accesses.filter_map(|access| Some((access.name, node.variable(access.name).ok()?)));
            variables.collect::<Vec<_>>()
        });
        let is_outer = |(name, variable): &(&Fragment, Entity)| {
            !variable.has(Attributes::PARAMETER) && self.node.variable(name).is_ok_and(|outer| outer == *variable)
        };
        used.filter(is_outer).unique_by(|(name, _)| name.lower()).collect()
    }

    /// Those of them that are left to the `default` clause: no clause lists them, and OpenMP has no rule for them.
    pub fn variables_without_sharing(self) -> Vec<(&'a Fragment, Entity<'a>)> {
        let indices = self.loop_indices();
        let mut variables = self.outer_variables();
        variables.retain(|(name, variable)| {
            !self.directive.lists_in(&ClauseKind::PRIVATISING, name.lower())
                && !self.directive.lists(ClauseKind::Shared, name.lower())
                && indices.iter().all(|index| index.lower() != name.lower())
                && !(variable.is_associate_name() || variable.is_assumed_size() || variable.is_threadprivate())
                && !(variable.has(Attributes::COMMON) && self.node.text().lower().contains('/'))
        });
        variables
    }

    /// Checks that no module or include that was not found may declare a name that it uses.
    pub fn require_known_names(self) -> Proof<()> {
        for node in self.node.span_of(self.contents()) {
            for access in node.effects().accesses.iter().filter(|access| access.mode != Mode::Inquire) {
                if let Lookup::Unknown(_, why) = node.lookup(access.name.lower()) {
                    return Err(why);
                }
            }
        }
        Ok(())
    }

    /// The assignments in it to whole scalars that are declared outside it, and that no clause privatises.
    pub fn shared_scalar_writes(self) -> Vec<(Node<'a>, &'a Fragment)> {
        let contents = || self.node.span_of(self.contents());
        let listed = ClauseKind::PRIVATISING
            .into_iter()
            .flat_map(|clause| self.directive.items(clause))
            .chain(self.loop_indices());
        let listed: FxHashSet<_> = listed.map(|item| item.lower().to_owned()).collect();
        let writes = contents().filter_map(|node| match node.syntax().action() {
            Stmt::Assignment { target, .. } => {
                Some((node, &target.text)).filter(|_| target.name().is_some_and(|name| !listed.contains(name)))
            }
            _ => None,
        });
        let is_shared = |&(node, name): &(Node, &Fragment)| {
            let threads_start =
                self.and_ancestors().find(|region| region.has(Leaf::Parallel)).map_or(self.at, |region| region.at);
            let is_outer_scalar = node.variable(name).is_ok_and(|variable| {
                variable.rank() == Ok(0)
                    && (!std::ptr::eq(variable.scope.file, node.file)
                        || !(threads_start..=self.last).contains(&variable.scope.id))
            });
            is_outer_scalar && !node.enclosing_regions().next().is_some_and(|inner| inner.privatises(name.lower()))
        };
        writes.filter(is_shared).collect()
    }
}
/// The scalars that a kernel gets by value, and that a construct in it may write although no clause privatises them.
pub fn written_values(region: Region) -> Vec<Fragment> {
    let (Some(target), indices) = (region.target(), region.loop_indices()) else { return Vec::new() };
    let mut names = region.outer_names();
    names.retain(|name| {
        indices.iter().all(|index| index.lower() != name.lower())
            && !region.privatises(name.lower())
            && region.node.variable(name).is_ok_and(|variable| is_passed_by_value(target, &variable))
            && region.may_write(name.lower())
    });
    names
}

/// Whether a `firstprivate` variable may change in the construct. If not, all workers can share one copy.
pub fn needs_own_copy(region: Region, name: &Fragment) -> bool {
    if !region.node.variable(name).is_ok_and(|variable| variable.has(Attributes::POINTER)) {
        return region.may_write(name.lower());
    }
    region.node.span_of(region.contents()).filter(|node| node.mentions(name.lower())).any(|node| {
        match node.syntax().action() {
            Stmt::PointerAssignment { target, .. } => target.base().is_some_and(|base| base.lower() == name.lower()),
            other => matches!(other, Stmt::Allocation(_) | Stmt::Call { .. } | Stmt::Opaque),
        }
    })
}
