use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::migration;
use crate::output::{Format, Tense};
use crate::project::{Batch, Rewritten, files};
use crate::toolchain::process::Guard;

/// Rewrite the sources in place
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  offlift fix src
  offlift fix --select block-private src
  offlift fix --stdin-filename src/flux.f90 - < src/flux.f90")]
pub struct Args {
    /// How to print the findings
    #[arg(long, value_name = "FORMAT", default_value = "text", conflicts_with = "stdin_filename")]
    output_format: Format,
    #[command(flatten)]
    migration: migration::Args,
}

pub fn run(Args { output_format, migration }: Args) -> Result<ExitCode> {
    let stdin = migration.stdin()?;
    ensure!(stdin.is_none() || output_format == Format::Text, "--output-format cannot be combined with -");
    let mut batch = migration.run(stdin.as_deref());
    match stdin {
        // Even after a failure, an editor must get its buffer back.
        Some(original) => {
            let mut out = io::stdout().lock();
            out.write_all(batch.changed().next().map_or(&original, |file| &file.outcome.text))?;
            out.flush()?;
        }
        None => save_all(&mut batch)?,
    }
    migration.conclude(&batch, output_format, Tense::Did, ExitCode::SUCCESS)
}

/// Runs after every file is rewritten, so that no rewrite reads another's result.
fn save_all(Batch { files, failures }: &mut Batch) -> Result<()> {
    // A signal takes effect between two files, so it leaves no temporary file.
    let mut guard = Guard::new()?;
    files.retain(|file| {
        let saved = !file.changed() || save(file).map_err(|error| failures.push(error)).is_ok();
        guard.deliver();
        saved
    });
    Ok(())
}

fn save(file: &Rewritten) -> Result<()> {
    ensure!(files::read(&file.path)? == file.input.bytes, "{} changed while offlift ran", file.path.display());
    files::write(&file.path, &file.outcome.text)
}
