//! Rules that respell a directive, so that flang and the later rules meet fewer forms.

pub mod all_teams;
pub mod clause_forms;
pub mod collapse;
pub mod declare_target;
pub mod default_private;
pub mod do_concurrent;
pub mod fuse;
pub mod late_requires;
pub mod loop_construct;
pub mod loop_order;
pub mod parallel_if;
pub mod private_size;
pub mod workdistribute;
