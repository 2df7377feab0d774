//! OpenMP directives, and the statements that they apply to.

mod clause;
mod directive;
mod extent;
mod map;

pub use clause::{Clause, ClauseKind, DefaultSharing, Modifier, Operator, Share};
pub use directive::{Directive, Leaf};
pub use extent::{Extent, bind_regions};
pub use map::{DefaultMap, Implicitly, Map, MapType, Transfer, VariableCategory};
