//! OpenMP directives, and the statements that they apply to.

mod directive;
mod extent;
mod map;

pub use directive::{Clause, Directive, Leaf};
pub use extent::{Extent, bind_regions};
pub use map::{Map, MapType, Transfer};
