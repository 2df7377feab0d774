//! A kernel as constructs, a tree of loops and a data environment. Bodies stay spans of the source.

mod certain;
mod clauses;
mod declared;
mod environment;
mod independence;
mod loops;
mod nest;
mod reduction;
mod schedule;
mod site;
mod trips;

pub use certain::certain_accesses;
pub use clauses::{parallel_condition, require_known_clauses};
pub use environment::needs_own_copy;
pub use independence::Uses;
pub use loops::Loop;
pub use nest::{Nest, Workers};
pub use reduction::observed_reductions;
pub use site::Site;
pub use trips::Trips;

pub use declared::DeclaredReduction;
