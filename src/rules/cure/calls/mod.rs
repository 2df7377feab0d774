//! Cures for calls that flang cannot make on the device.

pub mod dynamic_call;
pub mod host_association;
mod on_host;
