//! Rules about the calls in device code.

pub mod alias;
mod directive;

/// What the rules have learnt about procedures in one round.
#[derive(Default)]
pub struct Memo {
    graph: crate::sema::CallGraph,
    touches: alias::Summaries,
}
