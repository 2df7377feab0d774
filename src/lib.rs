//! Rewrites OpenMP target regions so that stock LLVM flang emits fast, correct AMDGPU code.
//!
//! `docs/architecture.md` describes the layers and their invariants.

mod analysis;
mod codegen;
mod compiler;
mod edit;
mod engine;
mod kernel;
mod message;
mod omp;
mod outcome;
pub mod rules;
mod sema;
mod settings;
mod source;
mod syntax;

pub use compiler::{Compiler, Defect};
pub use engine::{may_offload, rewrite};
pub use outcome::{Finding, Kernel, Origin, Outcome, Refusal, Status};
pub use sema::Index;
pub use settings::{Choice, DoConcurrent, Form, InlinePolicy, Profile, Settings, Variant};

/// A file's bytes, with the name that gives its source form and goes into line markers.
#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Finds the other files that a source refers to. The engine itself does no I/O.
pub trait Loader: Send + Sync {
    /// The source that defines the module with this lower-case name.
    fn module_source(&self, name: &str) -> Option<Input>;
    /// flang's `.mod` file for the module with this lower-case name.
    fn module_file(&self, name: &str) -> Option<Input>;
    /// The file that an `include` or `#include` line of the file `from` names.
    fn include(&self, name: &str, from: &str) -> Option<Input>;
}
