//! Writes new code. It decides how, and the rules decide when.

mod arrays;
mod clauses;
mod code;
mod destination;
mod flat;
mod gaps;
mod generator;
mod host_block;
mod inlining;
mod loops;
mod residency;
mod split;
mod unit;

pub use arrays::{Formula, Rest, Scalariser, constant_size, is_last_resort, is_out_of_reach, place};
pub use clauses::{make_synchronous, remove_clause, remove_from, remove_items, rename, wait_for};
pub use code::{Declarations, Frame, Module, only_with_openmp};
pub use destination::{Destination, require_repeatable};
pub use flat::FlatArrays;
pub use gaps::Returned;
pub use generator::Generator;
pub use host_block::{HostAnswers, enclose_on_host, is_known_on_host};
pub use inlining::annotate;
pub use loops::{
    Dispatch, HostCopies, Order, Replicas, Space, into_do_loops, into_one_arm, local_copy, require_assignable,
    require_atomic_type, serialise, share_by_hand,
};
pub use residency::Presence;
pub use split::Split;
pub use unit::{Host, as_dummy, specify, specify_first};
