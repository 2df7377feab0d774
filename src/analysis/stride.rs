//! How far apart the elements are that neighbouring iterations of a loop touch.

use std::ops::Range;

use super::affine::Affine;
use super::effects::Mode;
use crate::sema::{Node, Region};
use crate::source::words::{mentions, names};
use crate::syntax::{Expr, ExprKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stride {
    /// All touch the same element.
    Zero,
    One,
    Wide,
    /// A subscript depends on a variable that the statements compute.
    Unknown,
}

/// The references that some statements of a construct make to parts of variables that its threads share.
pub struct SharedReferences<'a> {
    region: Region<'a>,
    references: Vec<(Node<'a>, &'a Expr)>,
}

impl SharedReferences<'_> {
    /// The stride of each along a lower-case index.
    pub fn strides(&self, index: &str) -> impl Iterator<Item = Stride> {
        self.references.iter().map(move |&(node, reference)| self.region.stride(node, reference, index))
    }
}

impl<'a> Region<'a> {
    pub fn shared_references(self, ids: Range<usize>) -> SharedReferences<'a> {
        let accesses =
            self.node.span_of(ids).flat_map(|node| node.effects().accesses.iter().map(move |one| (node, one)));
        let shared = accesses.filter(|(node, access)| {
            access.mode != Mode::Inquire
                && matches!(access.designator.kind, ExprKind::Apply(..) | ExprKind::Member(..))
                && !self.is_private_at(*node, access.name)
        });
        SharedReferences { region: self, references: shared.map(|(node, access)| (node, access.designator)).collect() }
    }

    fn stride(self, at: Node, reference: &Expr, index: &str) -> Stride {
        let Ok(designator) = at.designator(reference) else { return Stride::Unknown };
        let mut parts = designator.parts.iter().rev().filter_map(|part| part.subscripts);
        let Some((first, others)) = parts.next().and_then(<[_]>::split_first) else { return Stride::Zero };
        let others = others.iter().chain(parts.flatten());
        let is_computed = |name: &str| self.may_write(name) && !self.has_loop_index(name);
        if others.clone().any(|subscript| mentions(subscript.text.lower(), index)) {
            Stride::Wide
        } else if others.chain([first]).any(|subscript| names(subscript.text.lower()).any(is_computed)) {
            Stride::Unknown
        } else if !mentions(first.text.lower(), index) {
            Stride::Zero
        } else {
            match Affine::new(at, first).and_then(|form| form.factor(index)) {
                Some(-1 | 1) => Stride::One,
                Some(_) => Stride::Wide,
                None => Stride::Unknown,
            }
        }
    }
}
