//! Runs the user's build and run commands.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::group;
use crate::project::files;

/// How much of a failed command's messages an error quotes.
const QUOTED_LINES: usize = 15;

/// Values reach the command through its environment, never through its text.
pub fn command(text: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", text]).stdin(Stdio::null());
    command
}

/// Runs a command with its output in two files, which may be the same. Past `limit`, it and its children are killed.
pub fn run(command: &mut Command, stdout: &Path, stderr: &Path, limit: Option<Duration>) -> Result<()> {
    let create = |path: &Path| File::create(path).with_context(|| format!("cannot write {}", path.display()));
    let out = create(stdout)?;
    command.stderr(if stderr == stdout { out.try_clone()? } else { create(stderr)? }).stdout(out);
    let Some(status) = group::run(command, limit)? else {
        bail!("the command ran for over {:.0?}", limit.unwrap_or_default());
    };
    if !status.success() {
        let messages = files::read(stderr)?;
        let last_lines = String::from_utf8_lossy(&messages).lines().tail(QUOTED_LINES).join("\n");
        bail!("the command failed ({status})\n{last_lines}");
    }
    Ok(())
}

/// Fails unless `action` writes each of the files, so that none is left over from an earlier trial.
pub fn writing(paths: &[impl AsRef<Path>], action: impl FnOnce() -> Result<()>) -> Result<()> {
    let modified = |path: &Path| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    let before: Vec<_> = paths.iter().map(AsRef::as_ref).map(|path| (path, modified(path))).collect();
    action()?;
    for (path, old) in before {
        ensure!(modified(path).is_some_and(|new| Some(new) != old), "the command did not write {}", path.display());
    }
    Ok(())
}
