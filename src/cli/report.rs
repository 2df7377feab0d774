use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use offlift::{Choice, Profile, Variant};

use crate::project::tuning::Choices;
use crate::project::{Options, Project, Walk, files};
use crate::report::{Report, html, table};
use crate::toolchain::code_object::{self, Kernel};
use crate::tune::progress;
use crate::tune::site::Site;
use crate::tune::trial::{Builder, Plan};

/// Compare each kernel's registers, scratch and occupancy, without and with offlift
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  offlift report stock/solver tuned/solver --source src
  offlift report --build 'make -B FC=\"offlift wrap flang\"' --program solver --format html -o report.html")]
pub struct Args {
    /// The program as built without offlift
    #[arg(required_unless_present = "build", requires = "after")]
    before: Option<PathBuf>,
    /// The program as built with it
    after: Option<PathBuf>,
    /// The two programs' sources, which give each kernel its file and its diff
    #[arg(long, value_name = "PATH", requires = "before")]
    source: Vec<PathBuf>,
    /// A shell command that compiles every source through offlift, and links. It runs twice
    #[arg(long, value_name = "COMMAND", requires = "program", conflicts_with_all = ["before", "Options"])]
    build: Option<String>,
    /// The program that the command writes
    #[arg(long, value_name = "FILE", requires = "build", conflicts_with = "before")]
    program: Option<PathBuf>,
    /// What offlift does in the command's first run
    #[arg(long, default_value = "stock", conflicts_with = "before")]
    baseline: Baseline,
    #[arg(long, default_value = "table")]
    format: Format,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Exit with 1 if a kernel gains spills or a dynamic stack, or falls to generic mode
    #[arg(long)]
    deny_regressions: bool,
    #[command(flatten)]
    options: Options,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Baseline {
    /// Nothing
    Stock,
    /// Only the cures and the link option, for code that stock flang cannot build
    AsWritten,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    /// One page with a chart and each kernel's diff
    Html,
}

struct Measured {
    before: Vec<Kernel>,
    after: Vec<Kernel>,
    sites: Vec<Site>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let output = args.output.as_deref().map(files::resolve);
    for input in [&args.before, &args.after, &args.program].into_iter().flatten().chain(&args.source) {
        ensure!(Some(files::resolve(input)) != output, "the report would overwrite {}", input.display());
    }
    let Measured { before, after, sites } = match (&args.build, &args.program, &args.before, &args.after) {
        (Some(command), Some(program), ..) => build_twice(&Builder { command, program }, args.baseline)?,
        (.., Some(before), Some(after)) => read_both(before, after, &args)?,
        _ => unreachable!("clap requires one of the two forms"),
    };
    let shares_gpu = before.iter().any(|old| after.iter().any(|new| new.arch == old.arch));
    ensure!(shares_gpu, "the first program is for {} and the second for {}", before[0].arch, after[0].arch);

    let report = Report::new(&before, &after, &sites);
    let text = match args.format {
        Format::Table => table::render(&report),
        Format::Json => serde_json::to_string_pretty(&report)? + "\n",
        Format::Html => html::render(&report),
    };
    match &args.output {
        Some(path) => files::write(path, text.as_bytes())?,
        None => io::stdout().write_all(text.as_bytes())?,
    }
    for row in &report.kernels {
        for regression in &row.regressions {
            progress("regressed", format!("{} {} on {}", row.title(), regression.describe(), row.arch));
        }
    }
    let regressed = report.kernels.iter().any(|row| !row.regressions.is_empty());
    Ok(if regressed && args.deny_regressions { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn read_both(before: &Path, after: &Path, args: &Args) -> Result<Measured> {
    let mut measured =
        Measured { before: code_object::read(before)?, after: code_object::read(after)?, sites: Vec::new() };
    let project = Project::new(args.options.clone(), Profile::Build);
    for source in project.sources(&args.source, Walk::Compiled { output: None }) {
        let path = source?.path;
        let file = project.rewrite(&path, files::read(&path)?)?;
        measured.sites.extend(Site::all_of(&file, &project.folder_of(&path)?.settings));
    }
    Ok(measured)
}

fn build_twice(builder: &Builder, baseline: Baseline) -> Result<Measured> {
    let (plan, failure) = match baseline {
        Baseline::Stock => {
            (Plan::Stock, "cannot build without offlift (if flang is at fault, use --baseline as-written)")
        }
        Baseline::AsWritten => (
            Plan::Uniform(Choice { variant: Some(Variant::AsWritten), ..Choice::default() }),
            "cannot build the baseline",
        ),
    };
    let logs = tempfile::tempdir()?;
    let log = logs.path().join("build.log");
    progress("building", "the baseline");
    let first = builder.build(&plan, None, &log).context(failure)?;
    let before = code_object::read(builder.program)?;
    // Built last, so that the user's tree is left as a usual build leaves it.
    progress("building", "with offlift");
    let second =
        builder.build(&Plan::Tuned(Choices::new()), Some(&first), &log).context("cannot build with offlift")?;
    Ok(Measured { before, after: code_object::read(builder.program)?, sites: second.sites })
}
