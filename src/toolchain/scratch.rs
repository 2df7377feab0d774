//! A temporary folder whose name depends only on what it will hold.
//!
//! flang records the path of its input in debug information, so a random name would make objects differ.

use std::env;
use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Removed when dropped.
pub struct Scratch {
    path: PathBuf,
    /// Makes another compilation of the same contents wait.
    _lock: File,
}

impl Scratch {
    pub fn new(contents: impl Hash) -> Result<Self> {
        // SAFETY: geteuid has no preconditions.
        let user = unsafe { libc::geteuid() };
        let mut hasher = DefaultHasher::new();
        (user, contents).hash(&mut hasher);
        let path = env::temp_dir().join(format!("offlift-{:016x}", hasher.finish()));
        loop {
            match claim(&path, user) {
                Ok(Some(lock)) => return Ok(Self { path, _lock: lock }),
                Ok(None) => {}
                Err(error) => return Err(error).with_context(|| format!("cannot create {}", path.display())),
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// Creates and locks the folder. `None` means that its previous holder removed it meanwhile.
fn claim(path: &Path, user: u32) -> io::Result<Option<File>> {
    match DirBuilder::new().mode(0o700).create(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
        _ => {}
    }
    let lock = || {
        let found = fs::symlink_metadata(path)?;
        if !found.is_dir() || found.uid() != user {
            return Err(io::Error::other("it exists, and is not a folder of this user's"));
        }
        let folder = File::open(path)?;
        folder.lock()?;
        let still_there = fs::symlink_metadata(path)?.ino() == folder.metadata()?.ino();
        Ok(still_there.then_some(folder))
    };
    lock().or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(None) } else { Err(error) })
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.path);
    }
}
