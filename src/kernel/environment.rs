//! The variables that a construct takes from outside, and what it does with them.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Call, CallKind, Cause, Mode, is_passed_by_value};
use crate::message::Proof;
use crate::omp::{Clause, ClauseKind};
use crate::sema::{Attributes, Entity, Lookup, Node, Region};
use crate::source::words::{name_spans, names};
use crate::syntax::{Expr, Fragment, Stmt};

/// A name that means in a construct what it means outside.
pub struct OuterName {
    /// Where the construct first has it.
    pub name: Fragment,
    /// A statement that parses uses more than its shape, kind or status.
    pub is_used: bool,
}

/// A construct's data environment. A statement that does not parse may write each of its names.
#[derive(Default)]
struct Environment {
    outer: Vec<OuterName>,
    written: FxHashSet<Box<str>>,
}

impl Environment {
    fn of(region: Region) -> Self {
        let (mut outer, mut written) = (Vec::new(), FxHashSet::default());
        // By scope and name: the place in `outer`, unless the name has another meaning there.
        let mut places: FxHashMap<(usize, &str), Option<usize>> = FxHashMap::default();
        let mut by_name: FxHashMap<&str, usize> = FxHashMap::default();
        for node in region.node.span_of(region.contents()) {
            let mut note = |word, span: Range<usize>, mode: Mode| {
                let place = *places.entry((node.scope().id, word)).or_insert_with(|| {
                    let is_outer = node.scope() == region.node.scope() || node.lookup(word) == region.node.lookup(word);
                    is_outer.then(|| {
                        *by_name.entry(word).or_insert_with(|| {
                            outer.push((
                                (node.id, span.start),
                                OuterName { name: node.text().part(span), is_used: false },
                            ));
                            outer.len() - 1
                        })
                    })
                });
                place.into_iter().for_each(|place| outer[place].1.is_used |= mode != Mode::Inquire);
            };
            let (text, effects) = (node.text().lower(), node.effects());
            match node.region() {
                Some(inner) => {
                    let results = inner
                        .directive()
                        .clauses
                        .iter()
                        .filter(|clause| ClauseKind::WITH_RESULT.contains(&clause.kind));
                    written.extend(results.flat_map(Clause::items).map(Fragment::base_name));
                }
                None if node.syntax().is_opaque() => {
                    name_spans(text).for_each(|span| note(&text[span.clone()], span, Mode::Inquire));
                    written.extend(names(text));
                }
                None => {
                    for access in &effects.accesses {
                        let is_callee =
                            |call: &Call| call.kind == CallKind::Unknown && std::ptr::eq(call.name, access.designator);
                        let mode = if effects.calls.iter().any(is_callee) { Mode::Inquire } else { access.mode };
                        note(access.name.lower(), access.name.span(), mode);
                    }
                    written.extend(effects.writes().map(|access| access.name.lower()));
                }
            }
        }
        outer.sort_by_key(|&(position, _)| position);
        Self {
            outer: outer.into_iter().map(|(_, name)| name).collect(),
            written: written.into_iter().map(Box::from).collect(),
        }
    }
}

impl<'a> Region<'a> {
    fn environment(self) -> &'a Environment {
        self.node.fact(|| Environment::of(self))
    }

    /// Whether a statement in it may write the variable of a lower-case name, or a nested clause may.
    pub fn may_write(self, name: &str) -> bool {
        self.environment().written.contains(name)
    }

    /// In the order of the text, each once.
    pub fn outer_names(self) -> &'a [OuterName] {
        &self.environment().outer
    }

    /// The variables from outside it whose values its statements use.
    pub fn outer_variables(self) -> Vec<(&'a Fragment, Entity<'a>)> {
        let used = self.outer_names().iter().filter(|outer| outer.is_used);
        let variables = used.filter_map(|outer| Some((&outer.name, self.node.variable(&outer.name).ok()?)));
        variables.filter(|(_, variable)| !variable.has(Attributes::PARAMETER)).collect()
    }

    /// Those of them that no clause lists, other than `shared`. A kernel maps or copies them implicitly.
    pub fn unlisted_variables(self) -> Vec<(&'a Fragment, Entity<'a>)> {
        let clauses = || self.directive.clauses.iter().filter(|clause| clause.kind != ClauseKind::Shared);
        let mut variables = self.outer_variables();
        variables.retain(|(name, _)| !clauses().any(|clause| clause.lists(name.lower())));
        variables
    }

    /// Those that are left to the `default` clause: no clause lists them, and OpenMP has no rule for them.
    pub fn variables_without_sharing(self) -> Vec<(&'a Fragment, Entity<'a>)> {
        let mut variables = self.outer_variables();
        variables.retain(|(name, variable)| {
            let is_listed = self.directive.lists_in(&ClauseKind::PRIVATISING, name.lower())
                || self.directive.lists(ClauseKind::Shared, name.lower())
                || (variable.has(Attributes::COMMON) && self.directive.lists_common_block());
            let is_predetermined = self.has_loop_index(name.lower())
                || variable.is_associate_name()
                || variable.is_assumed_size()
                || variable.is_threadprivate();
            !is_listed && !is_predetermined
        });
        variables
    }

    /// The scalars that its kernel gets by value, and that it may write although no clause privatises them.
    pub fn written_values(self) -> Vec<&'a Fragment> {
        let is_value = |name: &Fragment| self.copy_of(name).is_some_and(|copy| copy.cause == Cause::Value);
        self.outer_names()
            .iter()
            .map(|outer| &outer.name)
            .filter(|name| self.may_write(name.lower()) && is_value(name))
            .collect()
    }

    /// For a kernel: whether an expression in it has the same value on the host before the launch.
    pub fn agrees_with_host(self, at: Node, expr: &Expr) -> bool {
        let effects = at.effects_of(expr);
        effects.calls_only_intrinsics()
            && effects.accesses.iter().all(|access| {
                let is_outer = at.lookup(access.name.lower()) == self.node.lookup(access.name.lower());
                let is_same = |own: Entity| match access.mode {
                    Mode::Inquire => own.is_declare_target() == Some(false) && access.designator.name().is_some(),
                    _ => {
                        own.has(Attributes::PARAMETER)
                            || is_passed_by_value(self, &own) && !self.may_write(access.name.lower())
                    }
                };
                is_outer && at.variable(access.name).is_ok_and(is_same)
            })
    }

    /// Its calls of an inquiry intrinsic about a variable from outside it: the statement, the call and the variable.
    pub fn inquiries(self, intrinsic: &str) -> Vec<(Node<'a>, &'a Expr, &'a Fragment)> {
        let mut found = Vec::new();
        for node in self.node.span_of(self.ids()).filter(|node| node.mentions(intrinsic)) {
            let conditions = node.region().into_iter().flat_map(|inner| inner.directive().clauses_of(ClauseKind::If));
            let in_clauses = conditions.filter_map(Clause::expr).flat_map(|condition| node.effects_of(condition).calls);
            for call in node.effects().calls.iter().cloned().chain(in_clauses) {
                if let (Some(reference), [argument]) = (call.reference, call.arguments)
                    && call.is_intrinsic()
                    && call.name.name() == Some(intrinsic)
                    && argument.value().name().is_some_and(|name| node.lookup(name) == self.node.lookup(name))
                {
                    found.push((node, reference, &argument.value().text));
                }
            }
        }
        found
    }

    /// Whether one of its statements gives all of a variable to a procedure.
    pub fn passes_on(self, name: &str) -> bool {
        let calls = self.node.span_of(self.contents()).flat_map(|node| &node.effects().calls);
        calls
            .filter(|call| call.is_procedure())
            .flat_map(|call| call.arguments)
            .any(|argument| argument.value().name() == Some(name))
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

    /// The assignments in it to whole scalars that its threads share.
    pub fn shared_scalar_writes(self) -> Vec<(Node<'a>, &'a Fragment)> {
        let writes = self.node.span_of(self.contents()).filter_map(|node| match node.syntax().action() {
            Stmt::Assignment { target, .. } => target.name().map(|_| (node, &target.text)),
            _ => None,
        });
        let is_shared = |&(node, name): &(Node, &Fragment)| {
            !self.directive.lists_in(&ClauseKind::PRIVATISING, name.lower())
                && node.variable(name).is_ok_and(|variable| variable.rank() == Ok(0))
                && !self.is_private_at(node, name)
        };
        writes.filter(is_shared).collect()
    }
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
