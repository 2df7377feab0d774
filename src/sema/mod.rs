//! What statements mean: scopes, symbols, constants, data flow and calls, across files.

mod affine;
mod bound;
mod call_graph;
mod constant;
mod designator;
mod device;
mod effects;
mod entity;
mod file;
mod flow;
mod import;
mod index;
pub mod intrinsics;
mod lookup;
mod node;
mod operation;
mod overlap;
mod reachable;
mod redeclare;
mod region;
mod shape;
mod symbol;
mod table;
mod types;

pub use affine::Affine;
pub use bound::Bound;
pub use call_graph::{CallGraph, Edge, NodeKey};
pub use designator::{Designator, Part};
pub use effects::{Access, Call, Callee, Effects, Mode};
pub use entity::Entity;
pub use file::File;
pub use flow::first_unwritten_reads;
pub use index::Index;
pub use lookup::Lookup;
pub use node::Node;
pub use overlap::{Dependence, Place};
pub use redeclare::{Redeclaration, Spelling};
pub use region::Region;
pub use shape::Reduction;
pub use symbol::{Attributes, Role, Symbol};
pub use types::Type;

/// Why something could not be shown, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason(pub String);

pub type Proof<T> = Result<T, Reason>;

/// Formats a [`Reason`].
macro_rules! reason {
    ($($text:tt)*) => { $crate::sema::Reason(format!($($text)*)) };
}

/// Returns a [`Reason`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $($text:tt)*) => {
        if !$condition {
            return Err($crate::sema::reason!($($text)*));
        }
    };
}

pub(crate) use {reason, require};
