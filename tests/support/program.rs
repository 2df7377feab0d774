//! Source texts, and the ways to build them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Once;
use std::time::Duration;

use tempfile::TempDir;

use super::process::finish;
use super::{Launch, Resources, Run, repository};

/// Makes the device link inline each parallel region into its kernel.
pub const LINK_OPTION: [&str; 2] = ["-Xoffload-linker", "-mllvm=-openmp-opt-inline-device"];

const BUILD_LIMIT: Duration = Duration::from_secs(600);
const RUN_LIMIT: Duration = Duration::from_secs(60);
const OPENMP_VERSION: &str = "-fopenmp-version=52";
const EXECUTABLE: &str = "program";
const LOG: &str = "launches.tsv";

/// A GPU, and how a program is built for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    /// One die of an MI250X, at `-O3`.
    Gfx90a,
    /// The same with one compute unit, so that a short loop wraps around the grid.
    Small,
    /// An MI300X, at `-O3`.
    Gfx942,
    /// One die of an MI250X, at `-O0`, with the optimised device link that `wrap` asks for.
    Unoptimised,
}

impl Device {
    /// Those on which the test of this name runs besides the usual one: a quarter of all tests on each, or all of
    /// them if `OFFLIFT_ALL_DEVICES` is set.
    pub fn sample(name: &str) -> Vec<Self> {
        let sum: usize = name.bytes().map(usize::from).sum();
        let others = [Self::Gfx942, Self::Unoptimised, Self::Small].into_iter().enumerate();
        let wants_all = std::env::var_os("OFFLIFT_ALL_DEVICES").is_some();
        others.filter(|&(place, _)| wants_all || place == sum % 4).map(|(_, device)| device).collect()
    }
}

/// A compiler that builds for the CPU alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    GfortranOpenMp,
    FlangOpenMp,
    /// Without `-fopenmp`, so directives are comments: the reference for what a loop means.
    FlangSerial,
    /// The same, from a compiler that shares no mistakes with flang.
    GfortranSerial,
}

impl Host {
    fn command(self) -> Command {
        let (compiler, flags): (_, &[&str]) = match self {
            Self::GfortranOpenMp => ("gfortran", &["-fopenmp", "-foffload=disable"]),
            Self::FlangOpenMp => ("flang-22", &["-fopenmp", OPENMP_VERSION]),
            Self::FlangSerial => ("flang-22", &[]),
            Self::GfortranSerial => ("gfortran", &[]),
        };
        let mut command = Command::new(compiler);
        command.args(flags);
        command
    }
}

/// Files and options. Each method that builds works in a temporary folder of its own.
///
/// Device builds use `-O3 -fopenmp-version=52`; a later flag overrides either.
#[derive(Clone, Debug)]
pub struct Program {
    files: Vec<(String, String)>,
    flags: Vec<String>,
    link_option: bool,
    env: Vec<(String, String)>,
    timeout: Duration,
}

impl Program {
    /// A program of one free-form file.
    pub fn new(source: impl Into<String>) -> Self {
        Self::from_files([("main.f90", source)])
    }

    /// A program of `(name, text)` files, compiled in this order. `.h` and `.inc` files are only there to include.
    pub fn from_files(files: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        let files = files.into_iter().map(|(name, text)| (name.into(), text.into())).collect();
        Self { files, flags: Vec::new(), link_option: false, env: Vec::new(), timeout: RUN_LIMIT }
    }

    pub fn flag(mut self, flag: &str) -> Self {
        self.flags.push(flag.to_owned());
        self
    }

    /// Adds [`LINK_OPTION`] to device links.
    pub fn link_option(mut self) -> Self {
        self.link_option = true;
        self
    }

    /// Sets a variable for both the build and the run, such as `OMPBUILD_FLANG` or `EMU_UNITS`.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Limits the run, not the build.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    pub fn on(self, device: Device) -> Self {
        match device {
            Device::Gfx90a => self,
            Device::Small => self.env("EMU_UNITS", "1"),
            Device::Gfx942 => self.env("ARCH", "gfx942"),
            Device::Unoptimised => self.flag("-O0").flag("-Xoffload-linker").flag("--lto-O3"),
        }
    }

    /// Links for an AMD GPU, and runs on the emulator.
    pub fn emulate(&self) -> Run {
        let mut emulator = Command::new(repository("tests/emulator/run"));
        // The first run builds the emulator, which must not count against the program's time.
        static BUILT: Once = Once::new();
        BUILT.call_once(|| {
            let built = finish(Command::new(emulator.get_program()).arg("true"), BUILD_LIMIT);
            assert!(built.status.is_some_and(|status| status.success()), "{}", built.stderr);
        });
        self.build_and_run(&mut self.device_link(), emulator.env("EMU_LOG", LOG))
    }

    pub fn run_on_host(&self, host: Host) -> Run {
        self.build_and_run(host.command().args(self.sources()).args(["-o", EXECUTABLE]), &mut Command::new("env"))
    }

    /// Compiles without linking. An error holds the compiler's messages, here and below.
    pub fn compile_on_host(&self, host: Host) -> Result<(), String> {
        self.build(host.command().arg("-c").args(self.sources()), self.write().path()).map(drop)
    }

    /// Links for `gfx90a` or `gfx942`, and returns each kernel's resources.
    pub fn resources(&self, arch: &str) -> Result<Vec<Resources>, String> {
        let report = self.build(self.device_link().env("ARCH", arch), self.write().path())?;
        Ok(report.lines().map(Resources::parse).collect())
    }

    /// The disassembly of the linked code object, device runtime included.
    pub fn machine_code(&self) -> Result<String, String> {
        let folder = self.write();
        self.build(&mut self.device_link(), folder.path())?;
        let mut disassemble = Command::new(repository("tests/toolchain/disassemble"));
        let listed = finish(disassemble.arg(folder.path().join(EXECUTABLE)), BUILD_LIMIT);
        assert!(listed.status.is_some_and(|status| status.success()), "{}", listed.stderr);
        Ok(listed.stdout)
    }

    /// The symbols that any file's device code references and that file does not define.
    pub fn device_symbols(&self) -> Result<BTreeSet<String>, String> {
        let folder = self.write();
        let mut symbols = BTreeSet::new();
        for source in self.sources() {
            let listed = self.build(ompbuild("object", "file.o").arg(source), folder.path())?;
            symbols.extend(listed.lines().map(str::to_owned));
        }
        Ok(symbols)
    }

    /// Those of [`Self::device_symbols`] that belong to the heap or the Fortran runtime.
    pub fn device_runtime_calls(&self) -> Result<Vec<String>, String> {
        let symbols = self.device_symbols()?.into_iter();
        Ok(symbols.filter(|name| name == "malloc" || name.starts_with("_Fortran")).collect())
    }

    fn sources(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|(name, _)| name.as_str()).filter(|name| !name.ends_with(".h") && !name.ends_with(".inc"))
    }

    fn device_link(&self) -> Command {
        let mut command = ompbuild("amd", EXECUTABLE);
        command.args(self.sources());
        if self.link_option {
            command.args(LINK_OPTION);
        }
        command
    }

    fn write(&self) -> TempDir {
        let folder = TempDir::new().expect("a temporary folder");
        for (name, text) in &self.files {
            fs::write(folder.path().join(name), text).expect("the temporary folder is writable");
        }
        folder
    }

    /// Returns the command's standard output.
    fn build(&self, command: &mut Command, folder: &Path) -> Result<String, String> {
        let built = finish(command.args(&self.flags).envs(self.env.clone()).current_dir(folder), BUILD_LIMIT);
        // A test that expects a build to fail must not pass because the toolchain is missing.
        assert!(!built.stderr.starts_with("ompbuild: "), "{}", built.stderr);
        let status = built.status.unwrap_or_else(|| panic!("{command:?} took over {BUILD_LIMIT:?}"));
        if status.success() { Ok(built.stdout) } else { Err(built.stderr) }
    }

    /// `launcher` takes the program as its argument.
    fn build_and_run(&self, build: &mut Command, launcher: &mut Command) -> Run {
        let folder = self.write();
        if let Err(log) = self.build(build, folder.path()) {
            return Run::build_failed(log);
        }
        launcher.arg(folder.path().join(EXECUTABLE)).env("OMP_NUM_THREADS", "4");
        let finished = finish(launcher.envs(self.env.clone()).current_dir(&folder), self.timeout);
        // Only a program that starts the emulator has a log.
        Run::new(finished, Launch::parse_log(&fs::read_to_string(folder.path().join(LOG)).unwrap_or_default()))
    }
}

fn ompbuild(mode: &str, output: &str) -> Command {
    let mut command = Command::new(repository("tests/toolchain/ompbuild"));
    command.args([mode, output, OPENMP_VERSION]);
    command
}
