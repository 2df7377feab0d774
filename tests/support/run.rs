//! What came of building and running a program.

use std::fmt;
use std::os::unix::process::ExitStatusExt;

use super::process::Finished;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    BuildFailed,
    Exited(i32),
    Signalled(i32),
    TimedOut,
}

/// How the device runtime runs a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// One thread a team runs the kernel and wakes the others for each parallel region.
    Generic,
    Spmd,
    /// Written as generic, and turned into SPMD by OpenMPOpt.
    GenericSpmd,
    NoLoop,
}

/// One kernel launch on the simulator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    pub kernel: String,
    pub mode: Mode,
    pub teams: u64,
    pub threads: u64,
}

impl Launch {
    /// Reads a `SIM_TRACE` line: `sim: KERNEL mode=2 teams=7 threads=256`.
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.strip_prefix("sim: ")?.split(' ');
        let kernel = words.next()?.to_owned();
        let mut number = |key: &str| words.next()?.strip_prefix(key)?.parse::<u64>().ok();
        let mode = match number("mode=")? {
            1 => Mode::Generic,
            2 => Mode::Spmd,
            3 => Mode::GenericSpmd,
            6 => Mode::NoLoop,
            other => panic!("unknown kernel mode {other}"),
        };
        Some(Self { kernel, mode, teams: number("teams=")?, threads: number("threads=")? })
    }
}

#[derive(Clone, Debug)]
pub struct Run {
    pub status: Status,
    pub stdout: String,
    /// The program's standard error, or the compiler's if the build failed.
    pub stderr: String,
    /// Empty on the host.
    pub launches: Vec<Launch>,
}

impl Run {
    pub(super) fn build_failed(log: String) -> Self {
        Self { status: Status::BuildFailed, stdout: String::new(), stderr: log, launches: Vec::new() }
    }

    pub(super) fn new(finished: Finished) -> Self {
        let status = finished.status.map_or(Status::TimedOut, |status| match status.code() {
            Some(code) => Status::Exited(code),
            None => Status::Signalled(status.signal().unwrap_or_default()),
        });
        let mut run = Self { status, stdout: finished.stdout, stderr: String::new(), launches: Vec::new() };
        for line in finished.stderr.split_inclusive('\n') {
            match Launch::parse(line.trim_end()) {
                Some(launch) => run.launches.push(launch),
                None => run.stderr.push_str(line),
            }
        }
        run
    }

    pub fn succeeded(&self) -> bool {
        self.status == Status::Exited(0)
    }

    /// Standard output with one space between words, since compilers pad list-directed output differently.
    pub fn words(&self) -> String {
        single_spaced(&self.stdout)
    }

    /// Whether the program succeeded and printed `expected`, spacing aside.
    pub fn prints(&self, expected: &str) -> bool {
        self.succeeded() && self.words() == single_spaced(expected)
    }

    #[track_caller]
    pub fn assert_prints(&self, expected: &str) -> &Self {
        assert!(self.prints(expected), "expected the output `{expected}`, but got {self}");
        self
    }

    #[track_caller]
    pub fn assert_succeeded(&self) -> &Self {
        assert!(self.succeeded(), "expected success, but got {self}");
        self
    }

    pub fn modes(&self) -> Vec<Mode> {
        self.launches.iter().map(|launch| launch.mode).collect()
    }
}

impl fmt::Display for Run {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:?}\n--- stdout\n{}--- stderr\n{}", self.status, self.stdout, self.stderr)
    }
}

fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
