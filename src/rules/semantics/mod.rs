//! Cures for loops, tasks and clauses that flang rejects, or runs otherwise than OpenMP says.

pub mod clause_forms;
pub mod collapse;
pub mod cycle;
pub mod device_sections;
pub mod device_task;
pub mod distribute_parallel;
pub mod invalid_directive;
pub mod loop_barrier;
pub mod loop_construct;
pub mod nested_parallel;
pub mod parallel_if;
pub mod schedule;
mod team_code;
pub mod teams_statement;
