//! Times kernels through libomptarget's own profiler.
//!
//! Without debug information its trace does not say which kernel an event belongs to, and with it the
//! device code differs. The runtime's launch messages do name the kernels, in the same order.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::json;

/// `OMP_INFOTYPE_PLUGIN_KERNEL`, which prints a message for each launch.
const PRINT_LAUNCHES: &str = "16";
const LAUNCH_MESSAGE: &str = "info: Launching kernel ";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Trace {
    trace_events: Vec<Event>,
}

#[derive(Deserialize)]
struct Event {
    name: EventName,
    #[serde(default, rename = "dur")]
    microseconds: u64,
}

#[derive(PartialEq, Deserialize)]
enum EventName {
    /// Spans a region's maps, its launch and the wait for it.
    #[serde(rename = "Runtime: target exe")]
    TargetRegion,
    #[serde(other)]
    Other,
}

/// The runtime reads the trace's path only up to the first blank, and would write to what is left of it.
pub fn check_folder(folder: &Path) -> Result<()> {
    let has_blank = folder.to_string_lossy().contains(char::is_whitespace);
    ensure!(!has_blank, "the offload runtime cannot profile into {}, which has a blank in it", folder.display());
    Ok(())
}

pub fn enable(command: &mut Command, trace: &Path) {
    command.env("LIBOMPTARGET_PROFILE", trace).envs([
        ("LIBOMPTARGET_PROFILE_GRANULARITY", "0"),
        ("LIBOMPTARGET_INFO", PRINT_LAUNCHES),
        // The profiler sees only the thread that started the runtime.
        ("LIBOMP_USE_HIDDEN_HELPER_TASK", "0"),
        // A quiet fall back to the host would leave nothing to time.
        ("OMP_TARGET_OFFLOAD", "MANDATORY"),
    ]);
}

/// The microseconds that each kernel took in all, by its symbol. `messages` is the run's standard error.
pub fn read(trace: &Path, messages: &Path) -> Result<BTreeMap<String, u64>> {
    let Trace { trace_events } = json::read(trace).context("the offload runtime left no usable profile")?;
    let regions: Vec<_> = trace_events.into_iter().filter(|event| event.name == EventName::TargetRegion).collect();
    let (mut totals, mut launches) = (BTreeMap::new(), 0);
    for line in BufReader::new(File::open(messages)?).split(b'\n') {
        if let Some((_, rest)) = String::from_utf8_lossy(&line?).split_once(LAUNCH_MESSAGE) {
            let symbol = rest.split(' ').next().unwrap_or_default();
            *totals.entry(symbol.to_owned()).or_default() +=
                regions.get(launches).map_or(0, |event| event.microseconds);
            launches += 1;
        }
    }
    ensure!(
        launches == regions.len(),
        "standard error shows {launches} launches and the profile {}; one thread of one process must launch \
         all kernels, and standard error must not be redirected",
        regions.len()
    );
    Ok(totals)
}
