//! The second stage of `tune`: runs each build, checks its answers and times its kernels.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, iter};

use anyhow::{Context, Result, bail, ensure};

use super::builds::{Build, Builds};
use super::candidate::REFERENCE;
use super::compare::Comparison;
use super::site::Site;
use super::{profile, progress, shell};
use crate::project::files;
use crate::toolchain::code_object::KernelName;

/// Names the program to run, in the environment of the user's command.
pub const PROGRAM_VARIABLE: &str = "OFFLIFT_PROGRAM";

/// With no limit given, a build counts as hung after this many times the reference's run, plus the slack.
const PATIENCE: u32 = 20;
const SLACK: Duration = Duration::from_secs(60);

/// A user's way to run their program and to judge its answers.
pub struct Runner<'a> {
    pub command: &'a str,
    /// Files that the program writes, compared as its standard output is.
    pub result_files: &'a [PathBuf],
    pub comparison: Comparison<'a>,
    pub timeout: Option<Duration>,
}

/// Standard output, then each result file.
type Answers = Vec<Vec<u8>>;

/// The first run of the reference build.
pub struct Reference {
    answers: Answers,
    took: Duration,
}

/// A build that gave the right answers every time.
pub struct Timed<'a> {
    pub build: &'a Build,
    /// The microseconds of each run, by the kernel's key.
    pub times: BTreeMap<&'a str, Vec<u64>>,
}

impl Runner<'_> {
    /// Runs the reference for its answers. That also warms the device up.
    pub fn reference(&self, builds: &Builds) -> Result<Reference> {
        progress("running", format!("{REFERENCE}, for the right answers"));
        let (program, start) = (builds.program(&builds.builds[0]), Instant::now());
        let (answers, kernels) = self.run(&program, self.timeout).with_context(|| format!("cannot run {REFERENCE}"))?;
        ensure!(!kernels.is_empty(), "the run launched no kernel");
        ensure!(
            answers.iter().any(|text| self.comparison.lines(text).next().is_some()),
            "the run printed nothing to check; print its results, or name a file of them with --result-file"
        );
        Ok(Reference { answers, took: start.elapsed() })
    }

    /// Runs the builds in turns, so that a drifting clock rate favours none. The reference comes first.
    pub fn time<'a>(&self, builds: &'a Builds, reference: &Reference, rounds: u32) -> Result<Vec<Timed<'a>>> {
        let mut right: Vec<_> = builds.builds.iter().map(|build| Timed { build, times: BTreeMap::new() }).collect();
        for round in 1..=rounds {
            for mut timed in std::mem::take(&mut right) {
                let name = &timed.build.name;
                progress("running", format!("{name} ({round}/{rounds})"));
                match self.check(builds, timed.build, reference) {
                    Ok(times) => {
                        times.into_iter().for_each(|(key, time)| timed.times.entry(key).or_default().push(time));
                        right.push(timed);
                    }
                    Err(error) if name == REFERENCE => bail!(
                        "{REFERENCE} does not repeat its own run: {error:#}\n\
                         Take times out with --ignore-output, or allow for reductions with --tolerance."
                    ),
                    Err(error) => progress("rejected", format!("{name}: {error:#}")),
                }
            }
        }
        Ok(right)
    }

    /// Runs a build once, and fails unless its answers are right. Gives microseconds by the kernel's key.
    pub fn check<'a>(
        &self,
        builds: &Builds,
        build: &'a Build,
        reference: &Reference,
    ) -> Result<BTreeMap<&'a str, u64>> {
        let limit = self.timeout.unwrap_or(reference.took * PATIENCE + SLACK);
        let (answers, kernels) = self.run(&builds.program(build), Some(limit))?;
        let sources = iter::once(Path::new("standard output")).chain(self.result_files.iter().map(PathBuf::as_path));
        for (source, (expected, found)) in sources.zip(reference.answers.iter().zip(&answers)) {
            if let Some(difference) = self.comparison.difference(expected, found) {
                bail!("in {}, {difference}", source.display());
            }
        }
        let mut times = BTreeMap::new();
        for (symbol, time) in kernels {
            // A library's kernels have no site, and one region can become several kernels.
            if let Some(site) = KernelName::parse(&symbol).and_then(|name| Site::find(&build.record.sites, &name)) {
                *times.entry(site.key.as_str()).or_default() += time;
            }
        }
        Ok(times)
    }

    /// Gives the answers, and microseconds by the kernel's symbol. The logs stay beside the program.
    fn run(&self, program: &Path, limit: Option<Duration>) -> Result<(Answers, BTreeMap<String, u64>)> {
        let [stdout, stderr, trace] = ["run.out", "run.err", "profile.json"].map(|name| program.with_file_name(name));
        if trace.exists() {
            fs::remove_file(&trace)?;
        }
        let mut command = shell::command(self.command);
        profile::enable(command.env(PROGRAM_VARIABLE, program), &trace);
        shell::writing(self.result_files, || shell::run(&mut command, &stdout, &stderr, limit))?;
        let answers =
            iter::once(&stdout).chain(self.result_files).map(|path| files::read(path)).collect::<Result<_>>()?;
        Ok((answers, profile::read(&trace, &stderr)?))
    }
}
