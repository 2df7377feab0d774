//! A loop construct with the DO loops that it collapses.

use std::ops::Range;

use super::clauses::require_known_clauses;
use super::loops::Loop;
use crate::analysis::operations;
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::sema::{Node, Region};
use crate::source::Class;
use crate::syntax::{Construct, Expr, Stmt};

pub struct Nest<'a> {
    pub region: Region<'a>,
    /// From the outermost loop inwards.
    pub loops: Vec<Loop<'a>>,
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
        struct Understood(Proof<()>);
        next.fact(|| Understood(next.require_understood(next.id..next.last().id + 1))).0.clone()?;
        let mut loops = Vec::new();
        loop {
            let this = next.as_loop().ok_or_else(|| reason!("the loop at line {} has no index", next.line()))?;
            require!(!next.needs_openmp, "the loop at line {} is conditional code", next.line());
            loops.push(this);
            if loops.len() as i64 == depth {
                return Ok(Self { region, loops, body: this.body() });
            }
            next =
                this.sole_content().ok_or_else(|| reason!("the {depth} collapsed loops are not perfectly nested"))?;
        }
    }

    /// Whether a DO loop is, or may be, one that the directive around it collapses.
    pub fn belongs_to_directive(header: Node<'a>) -> bool {
        header.enclosing_regions().next().is_some_and(|region| {
            region.do_loop.is_some() && Self::of(region).ok().is_none_or(|nest| header.id < nest.body.start)
        })
    }

    pub fn outermost(&self) -> Node<'a> {
        self.loops[0].header
    }

    pub fn innermost(&self) -> Node<'a> {
        self.loops[self.loops.len() - 1].header
    }

    pub fn statements(&self) -> impl DoubleEndedIterator<Item = Node<'a>> + Clone + use<'a> {
        self.region.node.span_of(self.body.clone())
    }

    pub fn is_index(&self, name: &str) -> bool {
        self.loops.iter().any(|each| each.index() == name)
    }

    /// Each bound and step, with its DO statement.
    pub fn bounds(&self) -> impl Iterator<Item = (Node<'a>, &'a Expr)> {
        self.loops.iter().flat_map(|&Loop { header, counter }| counter.bounds().map(move |bound| (header, bound)))
    }

    pub fn bounds_mention(&self, name: &str) -> bool {
        self.loops.iter().any(|each| each.bounds_mention(name))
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

    /// About what a thread needs for its private variables and its local arrays.
    pub fn private_bytes(&self) -> i64 {
        let names = self
            .own_parallel()
            .into_iter()
            .chain([self.region])
            .flat_map(|owner| owner.directive.items(ClauseKind::Private));
        let privates = names.filter_map(|name| self.innermost().variable(&name).ok());
        let locals = privates.chain(self.statements().flat_map(Node::stack_arrays));
        locals.filter_map(|variable| variable.register_bytes()).fold(0, i64::saturating_add)
    }

    /// A measure of the body's length.
    pub fn operations(&self) -> usize {
        self.statements().filter(|node| node.class == Class::Code).map(operations).sum()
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
