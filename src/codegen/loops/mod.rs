//! Carries out loop constructs and data-sharing clauses by hand.

mod body;
mod by_hand;
mod concurrent;
mod copies;
mod directives;
mod dispatch;
mod forms;
mod grid;
mod host_copy;
mod local;
mod prepare;
mod pressure;
mod reduction;
mod replicas;
mod sharing;
mod space;

pub use by_hand::{serialise, share_by_hand};
pub use dispatch::{Dispatch, Order};
pub use host_copy::HostCopies;
pub use local::{local_copy, require_assignable};
pub use prepare::into_one_arm;
pub use reduction::require_atomic_type;
pub use replicas::Replicas;
pub use space::Space;

pub use concurrent::into_do_loops;
