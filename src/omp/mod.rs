//! OpenMP directives, and the statements that they apply to.

mod directive;
mod map;
mod region;

pub use directive::{Clause, Directive, Leaf};
pub use map::{Map, MapType, Transfer};
pub use region::{Region, bind_regions};
