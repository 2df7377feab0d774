//! Carries out loop constructs and data-sharing clauses by hand, for the rules that need that.

mod copies;
mod directives;
mod dispatch;
mod enclose;
mod host_copy;
mod local;
mod mapping;
mod nest;
mod prepare;
mod pressure;
mod reduction;
mod schedule;
mod sharing;
mod space;

pub use dispatch::{Dispatch, Order};
pub use enclose::{serialise, share_by_hand};
pub use host_copy::{HostCopies, is_passed_by_value, written_values};
pub use local::{declarations, local_copy, require_assignable};
pub use mapping::Share;
pub use nest::Nest;
pub use prepare::into_one_arm;
pub use reduction::{Operator, require_atomic_type};
pub use sharing::needs_own_copy;
pub use space::Space;
