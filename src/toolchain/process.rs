//! Runs the compiler so that its caller sees no difference from running it directly.

use std::ffi::c_int;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{ChildStderr, Command, ExitCode, ExitStatus, Stdio};
use std::{mem, ptr, thread};

use anyhow::{Context, Error, Result};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// Replaces this process by the command, and so returns only on failure.
pub fn replace_by(command: &mut Command) -> Error {
    Error::from(command.exec()).context(cannot_run(command))
}

pub fn cannot_run(command: &Command) -> String {
    format!("cannot run {}", command.get_program().display())
}

/// Holds back the signals that end a process, so that it can remove its temporary files first.
pub struct Guard(Signals);

impl Guard {
    pub fn new() -> io::Result<Self> {
        // Under nohup, say, the compiler must inherit that a signal is ignored.
        let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
        Signals::new(fatal.chain([SIGCHLD])).map(Self)
    }

    /// Ends the process if such a signal has come.
    pub fn deliver(&mut self) {
        self.0.pending().filter(|&signal| signal != SIGCHLD).for_each(|signal| _ = emulate_default_handler(signal));
    }

    /// Runs the command and hands it the signals. Each `(from, to)` is replaced in its messages.
    pub fn run(&mut self, command: &mut Command, renames: Vec<(Vec<u8>, Vec<u8>)>) -> Result<ExitStatus> {
        let mut child = command.stderr(Stdio::piped()).spawn().with_context(|| cannot_run(command))?;
        let messages = child.stderr.take().expect("standard error is piped");
        let relay = thread::spawn(move || relay(messages, &renames));
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            for signal in self.0.wait().filter(|&signal| signal != SIGCHLD) {
                // SAFETY: kill has no preconditions. The child is not reaped yet, so the id is still its own.
                unsafe { libc::kill(child.id().cast_signed(), signal) };
            }
        };
        // After a signal, the compiler's own children may hold the pipe open for long.
        if status.signal().is_none() {
            _ = relay.join();
        }
        Ok(status)
    }
}

/// Ends as the process with this status did, by the same signal if need be.
pub fn end_like(status: ExitStatus) -> ExitCode {
    if let Some(signal) = status.signal() {
        _ = emulate_default_handler(signal);
    }
    ExitCode::from(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeroes are a valid sigaction, and with a null action the call only reads the current one.
    unsafe {
        let mut current: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

fn relay(messages: ChildStderr, renames: &[(Vec<u8>, Vec<u8>)]) -> io::Result<()> {
    let (mut messages, mut line) = (BufReader::new(messages), Vec::new());
    while messages.read_until(b'\n', &mut line)? > 0 {
        for (from, to) in renames {
            for start in memchr::memmem::rfind_iter(&line.clone(), from) {
                line.splice(start..start + from.len(), to.iter().copied());
            }
        }
        io::stderr().write_all(&mem::take(&mut line))?;
    }
    Ok(())
}
