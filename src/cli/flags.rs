use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;

use crate::toolchain::{LINK_OPTION, OPTIMISED_LINK};

/// Print the link options, for a build whose link does not go through `wrap`
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flang -fopenmp --offload-arch=gfx90a *.o $(offlift flags)
  cmake -B build -DCMAKE_EXE_LINKER_FLAGS=\"$(offlift flags)\"")]
pub struct Args {}

pub fn run(Args {}: Args) -> Result<ExitCode> {
    writeln!(io::stdout(), "{}", [LINK_OPTION, OPTIMISED_LINK].concat().join(" "))?;
    Ok(ExitCode::SUCCESS)
}
