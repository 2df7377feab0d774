use std::process::ExitCode;

use anyhow::Result;

use super::migration;
use crate::output::{self, Format, Tense};

/// List what `fix` would change; exit 1 if there is anything, 2 on an error
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  offlift check src
  offlift check --show-declined src/flux.f90
  offlift check --output-format sarif > offlift.sarif")]
pub struct Args {
    /// How to print the findings
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    output_format: Format,
    #[command(flatten)]
    migration: migration::Args,
}

pub fn run(Args { output_format, migration }: Args) -> Result<ExitCode> {
    let batch = migration.run(migration.stdin()?.as_deref());
    if output_format == Format::Text {
        output::text::rewrites(&batch)?;
    }
    let would_change = batch.changed().next().is_some();
    migration.conclude(&batch, output_format, Tense::Would, ExitCode::from(u8::from(would_change)))
}
