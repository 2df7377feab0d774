//! What names mean: scopes, symbols, types, shapes and constants, across files.

mod callee;
mod constant;
mod designator;
mod entity;
mod facts;
mod file;
mod import;
mod index;
pub mod intrinsics;
mod lookup;
mod node;
mod operation;
mod procedure;
mod redeclare;
mod region;
mod shape;
mod symbol;
mod table;
mod types;

pub use callee::Callee;
pub use designator::{Designator, Part};
pub use entity::Entity;
pub use file::{Contents, File};
pub use index::Index;
pub use lookup::Lookup;
pub use node::{Node, NodeKey};
pub use procedure::Binding;
pub use redeclare::{Redeclaration, Spelling, means_the_same};
pub use region::Region;
pub use shape::ReducingCall;
pub use symbol::{Attributes, Role};
pub use types::Type;
