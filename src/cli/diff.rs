use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::Result;

use super::migration;
use crate::output::{Format, Tense, patch};

/// Print what `fix` would change, as a patch that `git apply` takes
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  offlift diff src
  offlift diff --select block-private src | git apply")]
pub struct Args {
    #[command(flatten)]
    migration: migration::Args,
}

pub fn run(Args { migration }: Args) -> Result<ExitCode> {
    let batch = migration.run(migration.stdin()?.as_deref());
    // The stream itself stays raw: stripping colour from it would also strip bytes of the sources.
    let colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    let mut out = BufWriter::new(io::stdout().lock());
    for file in batch.changed() {
        patch::write(&mut out, &patch::name(&file.path)?, &file.input.bytes, &file.outcome.text, colour)?;
    }
    out.flush()?;
    migration.conclude(&batch, Format::Text, Tense::Would, ExitCode::SUCCESS)
}
