//! Builds and runs Fortran source texts with the toolchain that `tests/toolchain/setup.sh` installs.
//!
//! ```ignore
//! Program::new(source).link_option().emulate().assert_prints("PASS");
//! ```

pub mod engine;
mod launch;
mod process;
mod program;
mod resources;
mod run;

use std::fs;
use std::path::{Path, PathBuf};

pub use launch::{Launch, Mode};
pub use program::{Device, Host, LINK_OPTION, Program};
pub use resources::Resources;
pub use run::{Run, Status};

/// The absolute form of a path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is in tests/").join(path)
}

/// The text of a file under `corpus/`, such as `defects/ordered.f90`.
pub fn corpus(path: &str) -> String {
    read(&repository("corpus").join(path))
}

/// The name and text of each file in a folder under `corpus/`, sorted by name.
///
/// For `kernels`, that is also an order in which they compile.
pub fn corpus_files(folder: &str) -> Vec<(String, String)> {
    let entries = fs::read_dir(repository("corpus").join(folder)).expect("the corpus has this folder");
    let mut files: Vec<_> = entries
        .map(|entry| entry.expect("the corpus is readable").path())
        .filter(|path| path.is_file())
        .map(|path| (path.file_name().expect("a file has a name").to_string_lossy().into_owned(), read(&path)))
        .collect();
    files.sort();
    files
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}

/// The seeds for a property test: the given ones, unless `OFFLIFT_SEEDS=FIRST..END` asks for others.
pub fn seeds(default: std::ops::Range<u64>) -> std::ops::Range<u64> {
    std::env::var("OFFLIFT_SEEDS").map_or(default, |range| {
        let (first, end) = range.split_once("..").expect("OFFLIFT_SEEDS is FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    })
}
