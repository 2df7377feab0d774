//! Turns a source into the text that the compiler sees, with the compiler's own `-E`.
//!
//! flang compiles an offloading source twice, with different predefined macros. Lines that only the
//! host or only the device sees therefore stay conditional.

use std::collections::BTreeSet;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result};
use itertools::Itertools;
use offlift::{Form, may_offload};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::command_line::{CommandLine, CompiledSource};
use super::comments;
use super::listing::{self, Line};
use super::process::cannot_run;

const HOST: &str = "--offload-host-only";
const DEVICE: &str = "--offload-device-only";

/// A source as the engine should read it.
pub struct Expanded {
    pub text: Vec<u8>,
    /// The preprocessor's warnings, which compiling `text` will not repeat.
    pub warnings: Vec<u8>,
    /// The files that lines of `text` come from.
    pub origins: BTreeSet<PathBuf>,
}

/// The compiler rejected the source.
#[derive(Debug)]
pub struct Rejected(pub Output);

impl fmt::Display for Rejected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the preprocessor failed ({}):\n{}", self.0.status, String::from_utf8_lossy(&self.0.stderr))
    }
}

impl std::error::Error for Rejected {}

/// The name that flang gives a source in its messages.
pub fn name(source: &Path) -> PathBuf {
    Path::new(".").join(source)
}

/// Whether the preprocessor could bring offload code into the source, or change what it has.
pub fn is_needed(command: &CommandLine, source: &CompiledSource, bytes: &[u8]) -> bool {
    let may_include = |line: &[u8]| {
        let mut start = line.iter().filter(|byte| !byte.is_ascii_whitespace() && !b"!$\xEF\xBB\xBF".contains(byte));
        start.clone().next() == Some(&b'#')
            || b"include".iter().all(|c| start.next().map(u8::to_ascii_lowercase) == Some(*c))
    };
    let in_macro = || command.macros().any(|(_, value)| value.is_some_and(|value| may_offload(value.as_bytes())));
    bytes.split(|&byte| byte == b'\n').any(may_include)
        || (source.has_macros && in_macro())
        // In fixed form, the compiler's options say which columns count.
        || ((source.has_macros || source.form == Form::Fixed) && may_offload(bytes))
}

pub fn expand(command: &CommandLine, source: &CompiledSource, bytes: &[u8]) -> Result<Expanded> {
    let name = name(&source.path);
    let read = |output: &[u8]| comments::restore(listing::statements(output), bytes, name.as_os_str().as_bytes());
    let Output { stdout: host_output, stderr: warnings, .. } = run(&mut command.preprocess(source, HOST))?;
    let host = read(&host_output);
    let mut device = None;
    if source.has_macros && may_offload(&host_output) {
        device = Some(device_output(command, source)?).filter(|output| *output != host_output).as_deref().map(read);
    }
    let mut text = Vec::new();
    match &device {
        None => listing::render(&mut text, &host, source.form),
        Some(device) => merge(&mut text, &host, device, &host_condition(command, source)?, source.form),
    }
    let files: BTreeSet<_> = host.iter().chain(device.iter().flatten()).map(|line| &line.file).collect();
    let origins = files.into_iter().map(|file| std::ffi::OsStr::from_bytes(file).into()).collect();
    Ok(Expanded { text, warnings, origins })
}

/// Guards preprocessed text against the command's macros, which its compilation defines once more.
pub fn shield(command: &CommandLine, text: &[u8]) -> Vec<u8> {
    let occurs = |name: &String| memchr::memmem::find(text, name.as_bytes()).is_some();
    let names: BTreeSet<_> = command.macros().map(|(name, _)| name).filter(occurs).collect();
    names.iter().flat_map(|name| format!("#undef {name}\n").into_bytes()).chain(text.iter().copied()).collect()
}

fn run(command: &mut Command) -> Result<Output> {
    let output = command.stdin(Stdio::null()).output();
    let output = output.with_context(|| cannot_run(command))?;
    if output.status.success() { Ok(output) } else { Err(Rejected(output).into()) }
}

fn device_output(command: &CommandLine, source: &CompiledSource) -> Result<Vec<u8>> {
    let architectures = command.architectures();
    if architectures.len() < 2 {
        return Ok(run(&mut command.preprocess(source, DEVICE))?.stdout);
    }
    // For several GPUs at once, flang prints their texts with nothing between them.
    let for_one = |architecture| {
        let only = ["--no-offload-arch=all".to_owned(), format!("--offload-arch={architecture}")];
        run(command.preprocess(source, DEVICE).args(only)).map(|output| output.stdout)
    };
    let outputs: Vec<_> = architectures.into_iter().map(for_one).try_collect()?;
    outputs.into_iter().all_equal_value().ok().context("the source differs between the GPUs: compile for one at a time")
}

/// A preprocessor directive that opens an arm for the host alone.
fn host_condition(command: &CommandLine, source: &CompiledSource) -> Result<String> {
    let file = tempfile::NamedTempFile::with_suffix(".F90")?;
    let empty = CompiledSource { path: file.path().into(), ..*source };
    let predefined = |side| -> Result<BTreeSet<String>> {
        let output = run(command.preprocess(&empty, side).arg("-dM"))?;
        let names = String::from_utf8_lossy(&output.stdout);
        Ok(names.lines().filter_map(|line| Some(line.split(' ').nth(1)?.to_owned())).collect())
    };
    let (host, device) = (predefined(HOST)?, predefined(DEVICE)?);
    let on_device = device.difference(&host).map(|name| format!("#ifndef {name}"));
    let on_host = host.difference(&device).map(|name| format!("#ifdef {name}"));
    on_device.chain(on_host).next().context("the source differs between host and device, but their macros do not")
}

fn merge(out: &mut Vec<u8>, host: &[Line], device: &[Line], host_condition: &str, form: Form) {
    out.extend(b"#ifndef __flang__\n#error host and device differ here: compile this file with -cpp\n#endif\n");
    for difference in capture_diff_slices(Algorithm::Myers, host, device) {
        let (tag, on_host, on_device) = difference.as_tag_tuple();
        if tag == DiffTag::Equal {
            listing::render(out, &host[on_host], form);
            continue;
        }
        out.extend([host_condition, "\n"].concat().bytes());
        listing::render(out, &host[on_host], form);
        out.extend(b"#else\n");
        listing::render(out, &device[on_device], form);
        out.extend(b"#endif\n");
    }
}
