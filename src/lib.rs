//! Rewrites OpenMP target regions so that stock LLVM flang emits fast, correct AMDGPU code.

mod outcome;
pub mod rules;
mod settings;

use std::sync::Arc;

pub use outcome::{Finding, Kernel, Origin, Outcome, Refusal, Status};
pub use settings::{Choice, Form, InlinePolicy, Profile, Settings, Variant};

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

/// Modules of other files, loaded on first use and shared between threads.
#[derive(Default)]
pub struct Index {
    pub loader: Option<Arc<dyn Loader>>,
}

impl Index {
    /// `settings` gives the macros under which the other files are read.
    pub fn new(loader: Arc<dyn Loader>, _settings: &Settings) -> Self {
        Self { loader: Some(loader) }
    }
}

/// Whether the bytes can hold offload code. If not, [`rewrite`] returns them as they are.
pub fn may_offload(bytes: &[u8]) -> bool {
    bytes.windows(4).any(|word| word.eq_ignore_ascii_case(b"$omp"))
}

pub fn rewrite(input: &Input, _index: &Index, _settings: &Settings) -> Result<Outcome, Refusal> {
    Ok(Outcome { text: input.bytes.clone(), ..Outcome::default() })
}
