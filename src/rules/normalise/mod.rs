//! Rules that respell a directive, so that flang and the later rules meet fewer forms.

pub mod clause_forms;
pub mod collapse;
pub mod default_private;
pub mod loop_construct;
pub mod parallel_if;
pub mod private_size;
