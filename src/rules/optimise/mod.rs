//! Rules that make kernels faster. Where one declines, the code is still right.

pub mod block_private;
pub mod descriptors;
pub mod grid_loop;
pub mod inline;
pub mod unroll;
mod unused;
