//! A loop construct with the DO loops that it collapses.

use std::ops::Range;

use itertools::Itertools;

use super::clauses::require_known_clauses;
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::sema::{Node, Region};
use crate::source::Class;
use crate::syntax::{Construct, Counter, Expr, Head, Stmt};

pub struct Nest<'a> {
    pub region: Region<'a>,
    /// From the outermost loop inwards.
    pub loops: Vec<(Node<'a>, &'a Counter)>,
    /// The innermost loop's statements, without its `end do`.
    pub body: Range<usize>,
}

/// Among whom a construct shares its iterations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workers {
    pub teams: bool,
    pub threads: bool,
}

impl<'a> Nest<'a> {
    /// Whether the construct shares a loop among teams or threads.
    pub fn is_worksharing(region: Region) -> bool {
        [Leaf::Distribute, Leaf::Do, Leaf::Loop].into_iter().any(|leaf| region.has(leaf))
    }

    /// Fails unless the directive and every statement under it are understood.
    pub fn of(region: Region<'a>) -> Proof<Self> {
        region.require_bound()?;
        let (at, directive) = (region.node, region.directive());
        require_known_clauses(region)?;
        let depth = directive
            .clause(ClauseKind::Collapse)
            .map_or(Some(1), |clause| at.integer(clause.expr()?).filter(|&depth| depth > 0));
        let depth = depth.ok_or_else(|| reason!("the value of `collapse` is not known"))?;
        let mut next = at.at(region.do_loop.ok_or_else(|| reason!("the directive's DO loop was not found"))?);
        require!(at.implies(next), "the directive's loop is under a preprocessor condition of its own");
        at.require_understood(next.id..next.last().id + 1)?;
        let mut loops = Vec::new();
        loop {
            let Stmt::Do(counter) = next.syntax() else {
                return Err(reason!("the loop at line {} has no index", next.line()));
            };
            require!(!next.needs_openmp, "the loop at line {} is conditional code", next.line());
            loops.push((next, &**counter));
            if loops.len() as i64 == depth {
                break;
            }
            next = Self::only_loop_in(next)
                .ok_or_else(|| reason!("the {depth} collapsed loops are not perfectly nested"))?;
        }
        let has_end = matches!(next.last().head(), Head::End(_));
        Ok(Self { region, loops, body: next.id + 1..next.last().id + usize::from(!has_end) })
    }

    /// Whether a DO loop is, or may be, one that the directive around it collapses.
    pub fn belongs_to_directive(header: Node<'a>) -> bool {
        header.enclosing_regions().next().is_some_and(|region| {
            region.do_loop.is_some() && Self::of(region).ok().is_none_or(|nest| header.id < nest.body.start)
        })
    }

    /// The DO loop that is the whole body of another.
    pub fn only_loop_in(outer: Node<'a>) -> Option<Node<'a>> {
        let is_end = |child: &Node| *child == outer.last() && matches!(child.syntax(), Stmt::Plain);
        let contents =
            outer.children().filter(|child| matches!(child.class, Class::Code | Class::Omp) && !is_end(child));
        contents.exactly_one().ok().filter(|inner| inner.opens(Construct::Do) && inner.arm == outer.arm)
    }

    pub fn outermost(&self) -> Node<'a> {
        self.loops[0].0
    }

    pub fn innermost(&self) -> Node<'a> {
        self.loops[self.loops.len() - 1].0
    }

    pub fn statements(&self) -> impl DoubleEndedIterator<Item = Node<'a>> + Clone + use<'a> {
        self.region.node.span_of(self.body.clone())
    }

    pub fn is_index(&self, name: &str) -> bool {
        self.loops.iter().any(|(_, counter)| counter.index.text.lower() == name)
    }

    /// Each bound and step, with its DO statement.
    pub fn bounds(&self) -> impl Iterator<Item = (Node<'a>, &'a Expr)> {
        self.loops.iter().flat_map(|&(header, counter)| counter.bounds().map(move |bound| (header, bound)))
    }

    pub fn bounds_mention(&self, name: &str) -> bool {
        self.bounds().any(|(_, bound)| crate::source::words::mentions(bound.text.lower(), name))
    }

    /// The `parallel` directive that holds nothing but this loop, if that is written separately.
    pub fn own_parallel(&self) -> Option<Region<'a>> {
        self.region
            .wrapper()
            .filter(|wrapper| wrapper.directive.innermost() == Leaf::Parallel && !self.region.has(Leaf::Parallel))
    }

    /// The CYCLE statements that go on to the innermost loop's next iteration.
    pub fn cycles(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let innermost = self.innermost();
        self.statements().filter(move |node| match node.syntax().action() {
            Stmt::Cycle(Some(name)) => {
                innermost.construct_name().is_some_and(|own| own.eq_ignore_ascii_case(name.lower()))
            }
            Stmt::Cycle(None) => node.ancestors().find(|outer| outer.opens(Construct::Do)) == Some(innermost),
            _ => false,
        })
    }

    pub fn calls_procedures(&self) -> bool {
        self.statements().any(|node| node.effects().calls_procedure())
    }

    pub fn workers_of(region: Region) -> Proof<Workers> {
        if !region.has(Leaf::Loop) {
            return Ok(Workers { teams: region.has(Leaf::Distribute), threads: region.has(Leaf::Do) });
        }
        let around = region.and_ancestors().flat_map(|region| region.directive().leaves.iter().rev()).nth(1);
        match (around, region.directive.binding()) {
            (Some(Leaf::Teams), None | Some(Leaf::Teams)) => Ok(Workers { teams: true, threads: true }),
            (Some(Leaf::Parallel), None | Some(Leaf::Parallel)) => Ok(Workers { teams: false, threads: true }),
            _ => Err(reason!("the `loop` construct does not bind to a `teams` or `parallel` directly around it")),
        }
    }
}
