//! Cures for the way in which flang maps data.

mod bounds;
mod data_region;
pub mod deep_record;
pub mod device_address;
pub mod empty_array;
mod helper;
mod item;
pub mod map_component;
pub mod map_order;
pub mod optional_argument;
mod parent;
mod record_parts;
pub mod resident_record;
pub mod short_string;
pub mod update_component;
pub mod update_section;
