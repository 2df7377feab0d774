//! Rules that report, and change nothing.

pub mod invalid_directive;
pub mod lost_result;
pub mod missing_private;
pub mod runtime_call;
pub mod stack_size;
pub mod stale_data;

pub use runtime_call::report;
