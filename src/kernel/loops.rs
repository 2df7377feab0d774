//! The tree of counted DO loops.

use std::ops::Range;

use itertools::Itertools;

use crate::sema::Node;
use crate::source::Class;
use crate::source::words::mentions;
use crate::syntax::{Construct, Counter, Head, Stmt};

#[derive(Clone, Copy)]
pub struct Loop<'a> {
    /// The DO statement.
    pub header: Node<'a>,
    pub counter: &'a Counter,
}

impl<'a> Node<'a> {
    /// The loop that this statement opens, if it has an index.
    pub fn as_loop(self) -> Option<Loop<'a>> {
        match self.opens(Construct::Do).then(|| self.syntax())? {
            Stmt::Do(counter) => Some(Loop { header: self, counter }),
            _ => None,
        }
    }

    /// From the innermost outwards.
    pub fn enclosing_loops(self) -> impl Iterator<Item = Loop<'a>> + Clone {
        self.ancestors().filter_map(Self::as_loop)
    }
}

impl<'a> Loop<'a> {
    /// In lower case.
    pub fn index(self) -> &'a str {
        self.counter.index.text.lower()
    }

    /// Its statements, without its `end do`.
    pub fn body(self) -> Range<usize> {
        let last = self.header.last();
        self.header.id + 1..last.id + usize::from(!matches!(last.head(), Head::End(_)))
    }

    /// The loops that stand directly in it.
    pub fn inner(self) -> impl Iterator<Item = Self> {
        self.header.children().filter_map(Node::as_loop)
    }

    /// The DO statement of the loop that is all of its body.
    pub fn sole_content(self) -> Option<Node<'a>> {
        let is_end = |child: &Node| *child == self.header.last() && matches!(child.syntax(), Stmt::Plain);
        let contents =
            self.header.children().filter(|child| matches!(child.class, Class::Code | Class::Omp) && !is_end(child));
        contents.exactly_one().ok().filter(|inner| inner.opens(Construct::Do) && inner.arm == self.header.arm)
    }

    /// The most loops that stand directly in one another, from this one on.
    pub fn depth(self) -> usize {
        1 + self.inner().map(Self::depth).max().unwrap_or(0)
    }

    pub fn bounds_mention(self, name: &str) -> bool {
        self.counter.bounds().any(|bound| mentions(bound.text.lower(), name))
    }

    /// The number of iterations, if the bounds are constants.
    pub fn constant_trips(self) -> Option<i64> {
        self.counter.trips(|bound| self.header.integer(bound))
    }

    /// The same for loops that hold one another.
    pub fn constant_trips_of(loops: &[Self]) -> Option<i64> {
        loops.iter().try_fold(1_i64, |product, this| product.checked_mul(this.constant_trips()?))
    }
}
