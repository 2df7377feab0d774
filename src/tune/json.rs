//! The JSON files that pass between processes.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::project::files;

/// Reads as a stream, since a profile can be far larger than what is kept of it.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let context = || format!("cannot read {}", path.display());
    serde_json::from_reader(BufReader::new(File::open(path).with_context(context)?)).with_context(context)
}

pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    files::write(path, &serde_json::to_vec_pretty(value)?)
}
