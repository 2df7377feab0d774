use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ArgGroup;
use itertools::Itertools;
use regex::bytes::Regex;

use crate::project::files;
use crate::project::tuning;
use crate::report::table;
use crate::tune::builds::{Builds, Recipe};
use crate::tune::candidate::{self, CURRENT, Candidate, REFERENCE};
use crate::tune::compare::Comparison;
use crate::tune::runs::{PROGRAM_VARIABLE, Runner};
use crate::tune::trial::{Builder, Plan};
use crate::tune::winners::{self, Verdict};
use crate::tune::{json, profile, progress};

/// Time a few builds on your GPU, and keep the fastest form of each kernel
#[derive(clap::Args)]
#[command(group = ArgGroup::new("stages").args(["build", "run"]).required(true).multiple(true), after_help = "\
Give only --build on the machine that compiles, and only --run on the one with the GPU, or both at once.

Examples:
  offlift tune --build 'make -B FC=\"offlift wrap flang\"' --program solver \\
               --run '\"$OFFLIFT_PROGRAM\" case.nml' --ignore-output 'Elapsed.*'
  srun --gpus 1 offlift tune --run '\"$OFFLIFT_PROGRAM\" case.nml' --result-file fields.dat")]
pub struct Args {
    /// The folder for the built programs, their logs and the times
    #[arg(long, value_name = "DIR", default_value = "offlift-trials")]
    trials: PathBuf,

    /// A shell command that compiles every source through offlift, and links
    #[arg(long, value_name = "COMMAND", requires = "program", help_heading = "Building")]
    build: Option<String>,
    /// The program that the command writes
    #[arg(long, value_name = "FILE", requires = "build", help_heading = "Building")]
    program: Option<PathBuf>,
    /// Another file that the command writes and that must lie beside the program, such as a library
    #[arg(long, value_name = "FILE", requires = "build", help_heading = "Building")]
    companion: Vec<PathBuf>,
    /// What to try besides as-written and current: a variant, a team size and an inline policy, joined by +
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', default_value = candidate::DEFAULTS, help_heading = "Building")]
    candidates: Vec<Candidate>,

    /// A shell command that runs "$OFFLIFT_PROGRAM"
    #[arg(long, value_name = "COMMAND", help_heading = "Running")]
    run: Option<String>,
    /// How often to time each build
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..), help_heading = "Running")]
    repeat: u32,
    /// Check this file, which the run writes, as well as standard output
    #[arg(long, value_name = "FILE", requires = "run", help_heading = "Running")]
    result_file: Vec<PathBuf>,
    /// Leave out of the check what this matches in a line, such as a time
    #[arg(long, value_name = "REGEX", requires = "run", help_heading = "Running")]
    ignore_output: Vec<Regex>,
    /// The relative difference that a real number in the output may have
    #[arg(long, value_name = "X", default_value = "1e-9", value_parser = tolerance, help_heading = "Running")]
    tolerance: f64,
    /// Stop a run after this long [default: 20 times the first run, plus a minute]
    #[arg(long, value_name = "SECONDS", requires = "run", value_parser = clap::value_parser!(u64).range(1..), help_heading = "Running")]
    timeout: Option<u64>,
    /// The tuning file to write or update
    #[arg(short, long, value_name = "FILE", default_value = tuning::NAME, help_heading = "Running")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let runner = args.runner()?;
    let recipe = args
        .build
        .as_deref()
        .zip(args.program.as_deref())
        .map(|(command, program)| Recipe { builder: Builder { command, program }, companions: &args.companion });
    let builds = match &recipe {
        Some(recipe) => Builds::create(&args.trials, recipe, &args.candidates)?,
        None => Builds::open(&args.trials)?,
    };
    let Some(runner) = runner else {
        progress(
            "built",
            format!("{} programs in {}; time them with --run", builds.builds.len(), args.trials.display()),
        );
        return Ok(ExitCode::SUCCESS);
    };

    let reference = runner.reference(&builds)?;
    let timed = runner.time(&builds, &reference, args.repeat)?;
    let verdicts = winners::pick(&timed);
    ensure!(!verdicts.is_empty(), "the run launched none of the kernels that offlift rewrote");
    json::write(&args.trials.join("times.json"), &verdicts)?;
    io::stdout().write_all(summary(&verdicts).as_bytes())?;
    let idle = builds.builds[0].record.sites.iter().unique_by(|site| &site.key).count() - verdicts.len();
    if idle > 0 {
        progress("kept", format!("the choices of the kernels that did not run: {idle}"));
    }

    let changes = winners::changes(&verdicts);
    if !changes.is_empty() {
        // Each winner was checked among its own kind, but kernels share the procedures that they inline.
        if let Some(recipe) = &recipe {
            let mix = Candidate { name: "winners".to_owned(), plan: Plan::Tuned(changes.clone()) };
            let mix = builds.build(recipe, &mix, Some(&builds.builds[0].record))?;
            progress("running", &mix.name);
            runner.check(&builds, &mix, &reference).context(
                "the winners fail together, so the tuning file is unchanged; build again before you use the program",
            )?;
        } else {
            progress("note", "the winners have not run together; `--candidates current` checks the new file");
        }
    }
    tuning::update(&args.output, &changes)?;
    progress("wrote", format!("{}; choices changed: {}", args.output.display(), changes.len()));
    Ok(ExitCode::SUCCESS)
}

impl Args {
    /// Finds the faults of the second stage's arguments before the first has spent its time.
    fn runner(&self) -> Result<Option<Runner<'_>>> {
        let Some(command) = &self.run else { return Ok(None) };
        ensure!(command.contains(PROGRAM_VARIABLE), "--run must start \"${PROGRAM_VARIABLE}\", or pass it to a script");
        profile::check_folder(&files::resolve(&self.trials))?;
        if self.output.exists() {
            tuning::read(&self.output)?;
        }
        Ok(Some(Runner {
            command,
            result_files: &self.result_file,
            comparison: Comparison { tolerance: self.tolerance, ignored: &self.ignore_output },
            timeout: self.timeout.map(Duration::from_secs),
        }))
    }
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| (0.0..1.0).contains(value)).ok_or("expected a number from 0 up to 1")
}

fn summary(verdicts: &[Verdict]) -> String {
    let rows = verdicts.iter().map(|verdict| {
        let time = |name| verdict.microseconds.get(name).map_or("-".to_owned(), u64::to_string);
        vec![verdict.place.clone(), verdict.winner.to_owned(), time(REFERENCE), time(CURRENT), time(verdict.winner)]
    });
    table::layout(&["Kernel", "Winner", "As written, µs", "Current, µs", "Winner, µs"], 2, rows)
}
