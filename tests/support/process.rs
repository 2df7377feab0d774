//! Runs a command under a time limit.

use std::io::{Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

pub struct Finished {
    /// `None` if the time ran out.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

/// Panics if the command cannot start: a missing compiler is a failure, not a reason to skip.
pub fn finish(command: &mut Command, limit: Duration) -> Finished {
    // Files, unlike pipes, never fill and block the child.
    let streams = [(); 2].map(|()| tempfile::tempfile().expect("a temporary file"));
    let handle = |index: usize| streams[index].try_clone().expect("a second handle");
    let mut child = command.stdin(Stdio::null()).stdout(handle(0)).stderr(handle(1)).spawn().unwrap_or_else(|error| {
        panic!("cannot start {}: {error}; run tests/toolchain/setup.sh", command.get_program().display())
    });
    let deadline = Instant::now() + limit;
    let status = loop {
        if let Some(status) = child.try_wait().expect("the child's status") {
            break Some(status);
        }
        if Instant::now() > deadline {
            child.kill().and_then(|()| child.wait()).expect("the child stops");
            break None;
        }
        sleep(Duration::from_millis(2));
    };
    let [stdout, stderr] = streams.map(|mut file| {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).expect("the child's output");
        String::from_utf8_lossy(&bytes).into_owned()
    });
    Finished { status, stdout, stderr }
}
