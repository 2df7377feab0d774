//! Rules that make kernels faster. Where one declines, the code is still right.

pub mod block_private;
mod certain;
pub mod descriptors;
pub mod grid_loop;
mod trips;
pub mod unroll;
mod unused;
