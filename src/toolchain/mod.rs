//! The stock compiler: its command lines, its preprocessor and its processes.

pub mod code_object;
pub mod command_line;
mod comments;
pub mod listing;
pub mod preprocess;
pub mod process;
mod response;
pub mod scratch;

/// Makes the device link inline each parallel region into its kernel.
pub const LINK_OPTION: [&str; 2] = ["-Xoffload-linker", "-mllvm=-openmp-opt-inline-device"];

/// Makes the device link optimise. At `-O0` flang's `parallel` regions never run unless they are part of a combined
/// loop, and its dynamic stacks leave their bounds.
pub const OPTIMISED_LINK: [&str; 2] = ["-Xoffload-linker", "--lto-O3"];
