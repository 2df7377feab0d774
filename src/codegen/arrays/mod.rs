//! The scalariser, which turns array syntax into loops.
//!
//! Each array expression becomes an `Operand`, which has a shape and can give the text of any element.

mod argument;
mod assign;
mod constructor;
mod defined;
mod derived;
mod forall;
mod formula;
mod masked;
mod operand;
mod placement;
mod range;
mod reduce;
mod remainder;
mod scalar;
mod scalariser;
mod section;
mod statement;
mod storage;
mod transform;
mod view;

pub use placement::{Rest, is_out_of_reach, place};
pub use scalariser::{Scalariser, constant_size};
pub use storage::is_last_resort;

pub use formula::Formula;
