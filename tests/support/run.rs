//! What came of building and running a program.

use std::fmt;
use std::os::unix::process::ExitStatusExt;

use super::process::Finished;
use super::{Launch, Mode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    BuildFailed,
    Exited(i32),
    Signalled(i32),
    TimedOut,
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

    pub(super) fn new(finished: Finished, launches: Vec<Launch>) -> Self {
        let status = finished.status.map_or(Status::TimedOut, |status| match status.code() {
            Some(code) => Status::Exited(code),
            None => Status::Signalled(status.signal().unwrap_or_default()),
        });
        Self { status, stdout: finished.stdout, stderr: finished.stderr, launches }
    }

    /// Whether the emulator ended the program, as a GPU would, for a reason that mentions `why`.
    pub fn faulted(&self, why: &str) -> bool {
        self.status == Status::Exited(70) && self.stderr.contains("emulator: ") && self.stderr.contains(why)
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
