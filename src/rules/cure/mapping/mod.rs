//! Cures for the way in which flang maps data.

mod bounds;
mod data_region;
mod item;
pub mod map_component;
mod parent;
pub mod resident_record;
pub mod update_component;
