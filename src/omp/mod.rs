//! OpenMP directives, and the statements that they apply to.

mod directive;
mod region;

pub use directive::{Clause, Directive, Leaf};
pub use region::{Region, bind_regions};
