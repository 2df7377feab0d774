//! Cures for loops, tasks and clauses that flang rejects, or runs otherwise than OpenMP says.

pub mod cycle;
pub mod device_atomic;
pub mod device_critical;
pub mod device_sections;
pub mod device_task;
pub mod distribute_parallel;
pub mod loop_barrier;
pub mod nested_parallel;
pub mod schedule;
mod team_code;
pub mod teams_statement;

pub use distribute_parallel::fault;
