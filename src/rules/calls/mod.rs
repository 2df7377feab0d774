//! Rules about the calls in device code.

pub mod alias;
mod directive;
pub mod inline;

/// What the rules have learnt about procedures in one round.
#[derive(Default)]
pub struct Memo {
    graph: crate::sema::CallGraph,
    sizes: inline::Sizes,
    mentions: alias::Mentions,
    touches: alias::Summaries,
}
