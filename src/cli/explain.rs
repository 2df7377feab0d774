use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use offlift::{Profile, rules};

use crate::project::RuleName;

/// Print a rule's manual page, or list the rules
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  offlift explain
  offlift explain grid-loop")]
pub struct Args {
    rule: Option<RuleName>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut out = io::stdout().lock();
    if let Some(RuleName(rule)) = args.rule {
        writeln!(out, "{}", rule.page().trim_end())?;
        return Ok(ExitCode::SUCCESS);
    }
    let width = rules::ALL.iter().map(|rule| rule.name.len()).max().unwrap_or(0);
    writeln!(out, "{:width$}  PROFILES       SUMMARY", "RULE")?;
    for rule in rules::ALL {
        let profiles = match rule.profile {
            Profile::Source => "source, build",
            Profile::Build => "build",
        };
        writeln!(out, "{:width$}  {profiles:13}  {}", rule.name, rule.summary)?;
    }
    Ok(ExitCode::SUCCESS)
}
