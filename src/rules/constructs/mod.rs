//! Cures for single statements and directives that flang cannot compile or link for the device.

pub mod constant_index;
mod host_block;
pub mod stop;
