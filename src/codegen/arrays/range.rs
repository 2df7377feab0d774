//! The user's own indices, in implied DOs and FORALLs.

use super::assign::Order;
use super::scalariser::Scalariser;
use super::section::trip_count;
use crate::analysis::Bound;
use crate::codegen::code::{Declarations, Frame};
use crate::message::{Proof, require};
use crate::source::words::mentions;
use crate::syntax::Counter;

/// An index with the values that it takes.
pub struct IndexRange {
    pub index: String,
    pub first: Bound,
    last: Bound,
    pub step: Bound,
}

impl IndexRange {
    pub fn extent(&self) -> Bound {
        trip_count(&self.first, self.last.clone(), &self.step)
    }

    /// The number of earlier iterations.
    pub fn position(&self) -> Bound {
        (Bound::term(self.index.clone(), None) - &self.first).over(&self.step)
    }

    /// Only a loop with a step of 1 can run backward.
    pub fn header(&self, order: &Order) -> String {
        let Self { index, first, last, step } = self;
        match (order, step.number()) {
            (Order::Backward, _) => format!("do {index} = {last}, {first}, -1"),
            (_, Some(1)) => format!("do {index} = {first}, {last}"),
            _ => format!("do {index} = {first}, {last}, {step}"),
        }
    }
}

impl<'a> Scalariser<'a> {
    pub fn range(&mut self, counter: &'a Counter) -> Proof<IndexRange> {
        let (first, last) = (self.bound(&counter.first)?, self.bound(&counter.last)?);
        let step = counter.step.as_ref().map_or(Ok(1.into()), |step| self.bound(step))?;
        Ok(IndexRange { index: counter.index.text.lower().to_owned(), first, last, step })
    }

    /// Gives the index of an implied DO or a FORALL a variable of its own, until the current scope ends.
    pub fn declare_index(&mut self, counter: &Counter) -> Proof<()> {
        let (index, type_text) = (&counter.index, self.type_of(&counter.index)?.declaration(self.at)?);
        require!(
            !mentions(&type_text.to_ascii_lowercase(), index.text.lower()),
            "the kind of `{index}` is hidden here"
        );
        self.open(Frame::block(Declarations::default().variable(type_text, index.to_string())));
        Ok(())
    }
}
