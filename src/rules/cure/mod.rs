//! Rules for code that flang rejects, cannot link or gets wrong.

pub mod array_syntax;
pub mod calls;
pub mod constant_index;
pub mod constructs;
pub mod cray_pointer;
pub mod device_math;
pub mod device_print;
pub mod exchanged_arguments;
mod expansion;
pub mod mapping;
pub mod ordered;
pub mod real_modulo;
pub mod sharing;
pub mod stop;

pub use constructs::fault;
pub use exchanged_arguments::{require_no_conflict, require_safe_to_force};
