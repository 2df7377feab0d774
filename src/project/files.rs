//! Reading and writing files, so that a failure never loses one.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Replaces or creates a file in one step. A symbolic link stays, and so do permissions and owner.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    match &old {
        Some(device_or_pipe) if !device_or_pipe.is_file() => return fs::write(path, bytes),
        Some(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        // A rename would get past the file's own permissions.
        Some(_) => drop(fs::File::options().write(true).open(path)?),
        None => {}
    }
    let path = resolve(path);
    let folder = folder_of(&path);
    fs::create_dir_all(&folder)?;
    let mode = Permissions::from_mode(if old.is_some() { 0o600 } else { 0o666 });
    let mut new = tempfile::Builder::new().prefix(".offlift-").permissions(mode).tempfile_in(folder)?;
    new.as_file_mut().write_all(bytes)?;
    if let Some(old) = old {
        // Only root may give a file away, and only a member to a group.
        _ = fchown(new.as_file(), Some(old.uid()), None);
        _ = fchown(new.as_file(), None, Some(old.gid()));
        new.as_file().set_permissions(old.permissions())?;
        new.as_file().sync_all()?;
    }
    new.persist(path)?;
    Ok(())
}

/// An absolute path with no links or `..` in the part of it that exists.
pub fn resolve(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let real = |base: &Path| {
        let mut real = base.canonicalize().ok()?;
        real.extend(path.strip_prefix(base).ok()?);
        Some(real)
    };
    path.ancestors().find_map(real).unwrap_or_else(|| path.clone())
}

/// The resolved folder that holds a file.
pub fn folder_of(file: &Path) -> PathBuf {
    resolve(file.parent().unwrap_or(file))
}
