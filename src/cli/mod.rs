//! The command line. Each subcommand has a file of its own.

mod check;
mod completions;
mod diff;
mod explain;
mod fix;
mod flags;
mod lsp;
mod migration;
mod report;
mod rewrite;
mod tune;
mod wrap;

use std::io;
use std::process::ExitCode;

use clap::{ColorChoice, Parser, Subcommand};

use crate::output;

/// The exit status of every failure, as for clap's usage errors.
const FAILURE: u8 = 2;

#[derive(Parser)]
#[command(
    version,
    about,
    after_help = "\
Examples:
  make FC=\"offlift wrap flang\"     Build with every rewrite, and leave the sources alone
  offlift diff src                 See the edits worth keeping in the sources
  offlift fix src                  Make those edits
  offlift explain                  List the rules"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    color: ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    Wrap(wrap::Args),
    Flags(flags::Args),
    Rewrite(rewrite::Args),
    Diff(diff::Args),
    Check(check::Args),
    Fix(fix::Args),
    Lsp(lsp::Args),
    Report(report::Args),
    Tune(tune::Args),
    Explain(explain::Args),
    Completions(completions::Args),
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    match cli.color {
        ColorChoice::Auto => {}
        ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
        ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
    }
    let result = match cli.command {
        Command::Wrap(args) => wrap::run(args),
        Command::Flags(args) => flags::run(args),
        Command::Rewrite(args) => rewrite::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Check(args) => check::run(args),
        Command::Fix(args) => fix::run(args),
        Command::Lsp(args) => lsp::run(args),
        Command::Report(args) => report::run(args),
        Command::Tune(args) => tune::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Completions(args) => completions::run(args),
    };
    result.unwrap_or_else(|error| {
        let reader_left = error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe);
        if !reader_left {
            output::text::failure(&error);
        }
        ExitCode::from(FAILURE)
    })
}

#[test]
fn arguments_are_consistent() {
    <Cli as clap::CommandFactory>::command().debug_assert();
}
