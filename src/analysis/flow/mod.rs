//! Finds the reads of a variable that may see a value from before a run of statements.
//!
//! The walk keeps the sections that are written on every path so far, with affine bounds. A loop widens
//! what one of its iterations writes to what all of them do.

mod footprint;

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::affine::Affine;
use super::effects::{Access, Mode};
use crate::omp::ClauseKind;
use crate::sema::Node;
use crate::source::Class;
use crate::source::words::names;
use crate::syntax::{Construct, Counter, Fragment, Head, Stmt};
use footprint::{Footprint, Step, Sweep, add, declared_intervals, interval, is_written, written_steps};

/// For each variable, the first statement in `body` that may read a part which `body` has not yet written.
/// The statements must all be understood.
pub fn first_unwritten_reads<'a>(at: Node<'a>, body: Range<usize>, variables: &[Fragment]) -> Vec<Option<Node<'a>>> {
    if variables.is_empty() {
        return Vec::new();
    }
    let has_gotos = at.span_of(body.clone()).any(|node| matches!(node.syntax().action(), Stmt::Goto(_) | Stmt::Io(_)));
    let mut walk = Walk {
        at,
        start: body.start,
        variables,
        positions: variables.iter().enumerate().rev().map(|(at, name)| (name.lower(), at)).collect(),
        has_gotos,
        loops: Vec::new(),
        found: vec![None; variables.len()],
    };
    walk.sequence(body, &mut Vec::new());
    walk.found
}

struct Walk<'a, 'w> {
    at: Node<'a>,
    start: usize,

    variables: &'w [Fragment],
    positions: FxHashMap<&'w str, usize>,
    has_gotos: bool,
    loops: Vec<Sweep<'a>>,
    found: Vec<Option<Node<'a>>>,
}

impl<'a> Walk<'a, '_> {
    fn sequence(&mut self, ids: Range<usize>, written: &mut Vec<Footprint>) {
        let mut next = ids.start;
        while next < ids.end {
            let node = self.at.at(next);
            if self.has_gotos && node.label.is_some() {
                written.clear();
            }
            next = node.last().id + 1;
            match (node.class, node.head()) {
                (Class::If, _) => next = self.conditional(node, ids.end, written),
                (Class::Omp, _) => self.directive(node, written),
                (_, Head::Open(construct)) => self.construct(node, construct, written),
                _ => self.statement(node, written),
            }
        }
    }

    /// A nested directive may read the variables in its clauses, and gives some a copy of their own.
    fn directive(&mut self, node: Node<'a>, written: &mut Vec<Footprint>) {
        for (variable, name) in self.variables.iter().enumerate().filter(|(_, name)| node.mentions(name.lower())) {
            let is_copied =
                node.region().is_none_or(|region| region.directive.lists(ClauseKind::Private, name.lower()));
            if is_copied || !is_written(written, &Footprint { variable, steps: Vec::new() }) {
                self.found[variable].get_or_insert(node);
            }
        }
        names(node.text().lower()).for_each(|name| written.retain(|section| !section.mentions(name)));
    }

    fn statement(&mut self, node: Node<'a>, written: &mut Vec<Footprint>) {
        let accesses = &node.effects().accesses;
        for access in accesses.iter().filter(|access| access.mode.reads()) {
            if let Some(variable) = self.tracked(node, access) {
                let covers = |choices: &[Vec<Step>]| written.iter().any(|section| section.covers(variable, choices));
                if !covers(&[]) && !covers(&self.read_choices(node, access)) {
                    self.found[variable] = Some(node);
                }
            }
        }
        let is_certain = !node.needs_openmp
            && !node.is_masked()
            && matches!(node.syntax(), Stmt::Assignment { .. } | Stmt::Call { .. } | Stmt::Do(_));
        for access in accesses.iter().filter(|access| is_certain && access.mode == Mode::Write) {
            if let Some(variable) = self.tracked(node, access)
                && let Some(steps) = written_steps(node, access.designator)
            {
                add(written, Footprint { variable, steps });
            }
        }
        self.forget_changed(node.id..node.id + 1, written);
    }

    /// The variable that an access is of, unless its first read has been found.
    fn tracked(&self, node: Node<'a>, access: &Access) -> Option<usize> {
        let name = access.name.lower();
        let variable = *self.positions.get(name).filter(|&&variable| self.found[variable].is_none())?;
        let mut inner_scopes =
            std::iter::successors(Some(node.scope()), |scope| scope.host()).take_while(|scope| scope.id >= self.start);
        inner_scopes.all(|scope| !scope.declares(name)).then_some(variable)
    }

    /// The names whose values or meanings the statements may change.
    fn changed(&self, ids: Range<usize>) -> impl Iterator<Item = &'a str> {
        let at = self.at;
        ids.flat_map(move |id| {
            let node = at.at(id);
            let writes = node.effects().writes().map(|access| access.name.lower());
            let declares = node.head() == Head::Specification
                || matches!(node.syntax(), Stmt::Association(_) | Stmt::DoConcurrent(_));
            writes.chain(names(if declares { node.text().lower() } else { "" }))
        })
    }

    /// An active loop's index cannot change, even where a procedure might seem to write it.
    fn forget_changed(&self, ids: Range<usize>, written: &mut Vec<Footprint>) {
        if written.iter().any(|section| !section.steps.is_empty()) {
            for name in self.changed(ids).filter(|&name| self.loops.iter().all(|active| active.index != name)) {
                written.retain(|section| !section.mentions(name));
            }
        }
    }

    fn construct(&mut self, node: Node<'a>, construct: Construct, written: &mut Vec<Footprint>) {
        let (body, whole) = (node.id + 1..node.last().id + 1, node.id..node.last().id + 1);
        self.statement(node, written);
        self.forget_changed(whole.clone(), written);
        let leaves_early = node.inside().any(|inner| match inner.syntax().action() {
            Stmt::Exit(name) | Stmt::Cycle(name) => {
                construct == Construct::Do || name.is_some() && node.construct_name().is_some()
            }
            Stmt::Goto(_) => true,
            _ => false,
        });
        let mut after = match (construct, node.syntax()) {
            (Construct::Do, Stmt::Do(counter)) => self.counted_loop(node, counter, written),
            (Construct::If | Construct::Select, _) => {
                let branches: Vec<_> = node.children().filter(|child| child.head() == Head::Branch).collect();
                let is_complete =
                    branches.iter().any(|branch| matches!(branch.syntax(), Stmt::Branch(tests) if tests.is_empty()));
                let first = (construct == Construct::If).then_some(body.start);
                let starts = first.into_iter().chain(branches.iter().map(|branch| branch.id)).chain([body.end]);
                self.alternatives(&starts.collect::<Vec<_>>(), is_complete, written)
            }
            _ => self.alternatives(
                &[body.start, body.end],
                matches!(construct, Construct::Block | Construct::Associate),
                written,
            ),
        };
        if construct != Construct::Do && construct != Construct::If {
            self.forget_changed(whole, &mut after);
        }
        if !leaves_early {
            after.into_iter().for_each(|section| add(written, section));
        }
    }

    /// What every branch writes. `bounds` holds where each branch starts, and where the last ends.
    fn alternatives(&mut self, bounds: &[usize], is_complete: bool, before: &[Footprint]) -> Vec<Footprint> {
        let mut common = (!is_complete).then(Vec::new);
        for branch in bounds.windows(2) {
            let mut written = before.to_vec();
            self.sequence(branch[0]..branch[1], &mut written);
            common = Some(match common {
                None => written,
                Some(other) => {
                    let shared = |one: &[Footprint], two: &[Footprint]| {
                        one.iter().filter(|section| is_written(two, section)).cloned().collect::<Vec<_>>()
                    };
                    [shared(&other, &written), shared(&written, &other)].concat()
                }
            });
        }
        common.unwrap_or_default()
    }

    /// Walks a preprocessor conditional, and returns the statement after it. A template's may repeat.
    fn conditional(&mut self, opening: Node<'a>, limit: usize, written: &mut Vec<Footprint>) -> usize {
        let (mut bounds, mut depth, mut is_complete) = (vec![opening.id + 1], 0, false);
        for node in self.at.outermost(opening.id + 1..limit) {
            match node.class {
                Class::If => depth += 1,
                Class::EndIf if depth > 0 => depth -= 1,
                Class::Else { last } if depth == 0 => {
                    bounds.push(node.id);
                    is_complete = last;
                }
                Class::EndIf => {
                    bounds.push(node.id);
                    self.forget_changed(opening.id..node.id, written);
                    let common = self.alternatives(&bounds, is_complete, written);
                    common.into_iter().for_each(|section| add(written, section));
                    return node.id + 1;
                }
                _ => {}
            }
        }
        opening.id + 1
    }

    fn counted_loop(&mut self, node: Node<'a>, counter: &'a Counter, before: &[Footprint]) -> Vec<Footprint> {
        let (body, index) = (node.id + 1..node.last().id + 1, counter.index.text.lower());
        let bounds = Affine::new(node, &counter.first).zip(Affine::new(node, &counter.last));
        let is_steady =
            |bound: &Affine| !bound.mentions(index) && !self.changed(body.clone()).any(|name| bound.mentions(name));
        let bounds = bounds.filter(|(first, last)| is_steady(first) && is_steady(last));
        let (low, high) = match (bounds, counter.step.as_ref().map_or(Some(1), |step| node.integer(step))) {
            (Some((first, last)), Some(1)) => (first, last),
            (Some((first, last)), Some(-1)) => (last, first),
            _ => return self.alternatives(&[body.start, body.end], false, before),
        };
        let runs = high.minus(&low).is_some_and(|gap| gap >= 0);
        self.loops.push(Sweep { index, low, high });
        let mut written = self.alternatives(&[body.start, body.end], true, before);
        self.forget_changed(body, &mut written);
        let Some(this_loop) = self.loops.pop() else { return Vec::new() };
        let widened = written.into_iter().filter_map(|section| {
            let steps = section.steps.iter().map(|step| this_loop.widen(step)).collect::<Option<Vec<_>>>()?;
            let moving = section
                .steps
                .iter()
                .filter(|step| matches!(step, Step::Interval(low, _) if low.mentions(index)))
                .count();
            (moving == 1 || moving == 0 && runs).then_some(Footprint { steps, ..section })
        });
        widened.collect()
    }

    /// For each step of what an access reads: the step itself, and wider ones that hold it.
    fn read_choices(&self, node: Node, access: &Access) -> Vec<Vec<Step>> {
        let Ok(designator) = node.designator(access.designator) else { return Vec::new() };
        // A procedure may take an element as the start of a sequence.
        let is_argument = node
            .effects()
            .calls
            .iter()
            .filter(|call| call.is_procedure())
            .any(|call| call.arguments.iter().any(|argument| std::ptr::eq(argument.value(), access.designator)));
        let mut choices = Vec::new();
        for (position, part) in designator.parts.iter().enumerate() {
            choices.extend((position > 0).then(|| vec![Step::Component(part.entity.name.lower().to_owned())]));
            for (dimension, whole) in declared_intervals(&part.entity).into_iter().enumerate() {
                let subscript =
                    part.subscripts.and_then(|subscripts| subscripts.get(dimension)).filter(|_| !is_argument);
                let mut wider: Vec<_> =
                    subscript.and_then(|subscript| interval(node, subscript, &whole)).into_iter().collect();
                for enclosing in self.loops.iter().rev() {
                    wider.extend(wider.last().and_then(|step| enclosing.widen(step)));
                }
                wider.push(whole);
                choices.push(wider);
            }
        }
        choices
    }
}
