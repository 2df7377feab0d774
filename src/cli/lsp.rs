use std::process::ExitCode;

use anyhow::Result;

use crate::project::Options;

/// Serve an editor over the Language Server Protocol, on standard input and output
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  offlift lsp
  offlift lsp --inline never")]
pub struct Args {
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args) -> Result<ExitCode> {
    crate::lsp::serve(args.options)
}
