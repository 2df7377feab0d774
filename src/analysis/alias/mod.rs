//! Finds where flang's alias tags are wrong: in a procedure that is inlined twice with its arguments exchanged.

mod conflict;
mod storage;
mod touch;

pub use conflict::{Conflict, conflicts};
pub use touch::{Summaries, Tag};
