//! Rules that keep device code away from the Fortran runtime and the heap, and the scalariser that they share.
//!
//! `need` tells what flang would make of a statement. `Code` collects the loops and temporaries that replace it:
//! each array expression becomes an `Operand`, which has a shape and can give the text of any element.

mod argument;
pub mod array_syntax;
mod assign;
mod code;
mod constructor;
mod derived;
mod forall;
mod masked;
mod need;
mod operand;
mod placement;
mod range;
mod reach;
pub mod real_modulo;
mod reduce;
pub mod runtime_call;
mod scalar;
mod section;
mod storage;
mod transform;
mod view;
