//! Runs a command in a process group of its own, so that a hung kernel's whole job can be stopped.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use signal_hook::low_level::emulate_default_handler;

const POLL: Duration = Duration::from_millis(5);
/// How long a launcher such as `srun` gets to cancel its job.
const GRACE: Duration = Duration::from_secs(5);

/// A terminal's interrupt does not reach the group, so it is caught while one runs.
struct Interrupts {
    no_group: Arc<AtomicBool>,
    signal: Arc<AtomicUsize>,
}

static INTERRUPTS: LazyLock<Interrupts> = LazyLock::new(|| {
    let interrupts = Interrupts { no_group: Arc::new(true.into()), signal: Arc::default() };
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_default(signal, interrupts.no_group.clone())
            .and_then(|_| flag::register_usize(signal, interrupts.signal.clone(), signal as usize))
            .expect("these signals can be caught");
    }
    interrupts
});

/// The command's status, or `None` if it ran past `limit`.
pub fn run(command: &mut Command, limit: Option<Duration>) -> io::Result<Option<ExitStatus>> {
    INTERRUPTS.no_group.store(false, Ordering::SeqCst);
    let status = supervise(command, limit.unwrap_or(Duration::MAX));
    INTERRUPTS.no_group.store(true, Ordering::SeqCst);
    if let signal @ 1.. = INTERRUPTS.signal.load(Ordering::SeqCst) {
        emulate_default_handler(signal as i32)?;
    }
    status
}

fn supervise(command: &mut Command, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let (mut child, start) = (command.process_group(0).spawn()?, Instant::now());
    while start.elapsed() < limit && INTERRUPTS.signal.load(Ordering::SeqCst) == 0 {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        sleep(POLL);
    }
    let (group, asked) = (Pid::from_child(&child), Instant::now());
    kill_process_group(group, Signal::TERM)?;
    while child.try_wait()?.is_none() && asked.elapsed() < GRACE {
        sleep(POLL);
    }
    // This fails if the group is gone already.
    _ = kill_process_group(group, Signal::KILL);
    child.wait().map(|_| None)
}
