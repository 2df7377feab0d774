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

impl Region<'_> {
    /// For each use in some of its statements of an array that its threads share, the stride along a lower-case index.
    pub fn strides(self, ids: Range<usize>, index: &str) -> Vec<Stride> {
        let mut strides = Vec::new();
        for node in self.node.span_of(ids) {
            let accesses = node.effects().accesses.iter().filter(|access| access.mode != Mode::Inquire);
            for access in
                accesses.filter(|access| matches!(access.designator.kind, ExprKind::Apply(..) | ExprKind::Member(..)))
            {
                if !self.is_private_at(node, access.name) {
                    strides.push(self.stride(node, access.designator, index));
                }
            }
        }
        strides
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
