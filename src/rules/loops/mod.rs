//! What the rules for loop constructs and data-sharing clauses share.

mod copies;
mod directives;
mod dispatch;
mod host_copy;
mod local;
mod mapping;
mod nest;
mod prepare;
mod reduction;
mod space;

pub use dispatch::Dispatch;
pub use local::{declarations, local_copy};
pub use nest::Nest;
