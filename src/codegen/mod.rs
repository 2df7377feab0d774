//! Writes new code. It decides how, and the rules decide when.

mod arrays;
mod clauses;
mod code;
mod generator;
mod host_block;
mod inlining;
mod loops;

pub use arrays::{Rest, Scalariser, is_last_resort, is_out_of_reach, place};
pub use clauses::{remove_clause, remove_items, rename, wait_for};
pub use code::{Declarations, Frame, Module};
pub use generator::Generator;
pub use host_block::enclose_on_host;
pub use inlining::annotate;
pub use loops::{
    Dispatch, HostCopies, Order, Space, into_one_arm, local_copy, require_assignable, require_atomic_type, serialise,
    share_by_hand,
};
