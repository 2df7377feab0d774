//! Where flang would call the Fortran runtime or use the heap, neither of which the device can serve.

mod forms;
mod need;

pub use forms::{
    ArgumentCopy, copies_right_side, copy_for, is_array_value, is_compound, is_lowered, is_real_remainder, single_loop,
};
pub use need::{Need, Survey, header_parts};
