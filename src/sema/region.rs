//! An OpenMP construct in its file.

use std::ops::{Deref, Range};

use super::node::Node;
use crate::message::{Proof, reason, require};
use crate::omp::{self, ClauseKind, Leaf};
use crate::source::Class;

#[derive(Clone, Copy)]
pub struct Region<'a> {
    /// The directive.
    pub node: Node<'a>,
    bound: &'a omp::Extent,
}

impl Deref for Region<'_> {
    type Target = omp::Extent;

    fn deref(&self) -> &omp::Extent {
        self.bound
    }
}

impl<'a> Node<'a> {
    /// The regions whose directives are in a range of statements.
    pub fn regions_in(self, ids: Range<usize>) -> impl DoubleEndedIterator<Item = Region<'a>> + Clone {
        let regions = &self.file.regions;
        let [start, end] =
            [ids.start, ids.end.max(ids.start)].map(|id| regions.partition_point(|region| region.at < id));
        regions[start..end].iter().map(move |bound| Region { node: self.at(bound.at), bound })
    }

    /// The region that this directive begins.
    pub fn region(self) -> Option<Region<'a>> {
        if self.class == Class::Omp { self.regions_in(self.id..self.id + 1).next() } else { None }
    }

    /// Whether a `target` region holds this statement.
    pub fn is_in_kernel(self) -> bool {
        self.enclosing_regions().any(|region| region.has(Leaf::Target))
    }

    /// The regions that hold this statement, from the innermost outwards.
    pub fn enclosing_regions(self) -> impl Iterator<Item = Region<'a>> {
        let nearest = self.regions_in(0..self.id).next_back();
        let earlier_twins = self
            .regions_in(0..self.id)
            .rev()
            .take_while(move |region| nearest.is_some_and(|nearest| region.last >= nearest.at));
        let outer =
            std::iter::successors(earlier_twins.clone().last().and_then(Region::parent), |region| region.parent());
        earlier_twins.chain(outer).filter(move |region| region.last >= self.id)
    }
}

impl<'a> Region<'a> {
    pub fn directive(self) -> &'a omp::Directive {
        &self.bound.directive
    }

    pub fn has(self, leaf: Leaf) -> bool {
        self.directive.has(leaf)
    }

    pub fn parent(self) -> Option<Self> {
        self.node.at(self.bound.parent?).region()
    }

    /// This region and those around it, from the innermost outwards.
    pub fn and_ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |region| region.parent())
    }

    /// The `target` region that this one is, or is in.
    pub fn target(self) -> Option<Self> {
        self.and_ancestors().find(|region| region.has(Leaf::Target))
    }

    /// The directive of its kernel, or else the header of its unit.
    pub fn kernel_or_unit(self) -> Node<'a> {
        self.target().map_or(self.node.unit(), |target| target.node)
    }

    /// From the directive to the last statement.
    pub fn ids(self) -> Range<usize> {
        self.at..self.last + 1
    }

    /// The statements between the directive and its end.
    pub fn contents(self) -> Range<usize> {
        self.at + 1..self.end.as_ref().map_or(self.last + 1, |end| end.0)
    }

    pub fn last_node(self) -> Node<'a> {
        self.node.at(self.last)
    }

    pub fn end_node(self) -> Option<Node<'a>> {
        self.bound.end.as_ref().map(|end| self.node.at(end.0))
    }

    /// Its directive, and its `end` directive if it has one.
    pub fn directive_and_end(self) -> impl Iterator<Item = Node<'a>> {
        [self.node].into_iter().chain(self.end_node())
    }

    /// An `end` directive that is not compiled exactly when this directive is, and so may serve another too.
    /// Fails unless it can simply be deleted.
    pub fn shared_end(self) -> Proof<Option<Node<'a>>> {
        let shared = self.end_node().filter(|&end| !end.is_compiled_with(self.node));
        let is_optional = self.do_loop.is_some() && self.end.as_ref().is_some_and(|end| end.1.clauses.is_empty());
        require!(shared.is_none() || is_optional, "the `end` directive is under another condition");
        Ok(shared)
    }

    /// The regions inside this one, at any depth.
    pub fn nested(self) -> impl Iterator<Item = Self> + Clone {
        let arms = &self.node.source().arms;
        self.node.regions_in(self.contents()).filter(move |region| !arms.excludes(self.node.arm, region.node.arm))
    }

    /// The region whose whole content this one is.
    pub fn wrapper(self) -> Option<Self> {
        let parent = self.parent().filter(|parent| parent.do_loop.is_none() && parent.node.arm == self.node.arm)?;
        let outside = (parent.contents().start..self.at).chain(self.last + 1..parent.contents().end);
        outside
            .map(|id| self.node.at(id))
            .all(|node| !node.hidden && !matches!(node.class, Class::Code | Class::Omp))
            .then_some(parent)
    }

    /// This region and those of which it is the whole content, from the innermost outwards.
    pub fn and_wrappers(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |region| region.wrapper())
    }

    /// Whether a clause stands on the directive or on its end, as `nowait` may.
    pub fn has_clause(self, kind: ClauseKind) -> bool {
        self.directive.clause(kind).is_some() || self.end.as_ref().is_some_and(|end| end.1.clause(kind).is_some())
    }

    /// Checks that the directive is understood, and that its loop or its end was found.
    pub fn require_bound(self) -> Proof<()> {
        self.node.require_sound_unit()?;
        require!(!self.node.hidden, "a macro, a template or a conditional hides part of the directive");
        if let Some(unread) = &self.directive.unread {
            return Err(reason!("the directive does not parse at `{unread}`"));
        }
        let needed = if self.directive.innermost().takes_loop() { "DO loop" } else { "`end` directive" };
        require!(self.is_bound, "the directive's {needed} was not found");
        self.node.require_nested(self.ids())
    }
}
