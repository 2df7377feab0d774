//! Joins the engine to the file system: which settings and which other files go with a source.

mod batch;
mod compiled;
mod config;
pub mod files;
mod loader;
mod options;
mod scan;
mod sources;
pub mod tuning;

use std::collections::{BTreeSet, HashMap};
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, anyhow};
use offlift::{Compiler, Index, Input, Outcome, Profile, Settings, Status};

pub use batch::Batch;
use compiled::Expansion;
pub use config::Config;
use loader::{FileLoader, Places};
pub use options::{Options, RuleName};
use scan::{Scan, Scans};
pub use sources::{Source, Walk};

use crate::toolchain::command_line::CommandLine;

/// The settings and modules of one run. Nothing is read until a source needs it, and nothing twice.
pub struct Project {
    options: Options,
    default_profile: Profile,
    /// In a build, the compiler's command, which alone says what is defined and where modules are.
    command: Option<CommandLine>,
    supervisor: Option<Box<dyn Supervisor>>,
    scans: Arc<Scans>,
    folders: Mutex<HashMap<PathBuf, Arc<Folder>>>,
}

/// Something outside the run that has a say in its settings, and hears of its results.
pub trait Supervisor: Sync {
    fn steer(&self, settings: &mut Settings);
    fn observe(&self, file: &Rewritten, settings: &Settings) -> Result<()>;
}

/// What the sources of one folder share.
pub struct Folder {
    pub config: Config,
    pub settings: Settings,
    pub index: Index,
    loader: Arc<FileLoader>,
    /// The tuning file in force.
    tuning: Option<PathBuf>,
}

/// A source, and what the engine made of it.
pub struct Rewritten {
    pub path: PathBuf,
    pub input: Input,
    pub outcome: Outcome,
    /// If `input` came from the preprocessor, what else that gave.
    pub expansion: Option<Expansion>,
}

impl Rewritten {
    pub fn unchanged(path: &Path, bytes: Vec<u8>) -> Self {
        let outcome = Outcome { text: bytes.clone(), ..Outcome::default() };
        let input = Input { name: path.to_string_lossy().into_owned(), bytes };
        Self { path: path.to_owned(), input, outcome, expansion: None }
    }

    /// What to compile: the source as it is, unless a rule changed something.
    pub fn output(&self) -> &[u8] {
        self.expansion.as_ref().filter(|_| !self.changed()).map_or(&self.outcome.text, |expansion| &expansion.source)
    }

    pub fn changed(&self) -> bool {
        self.outcome.text != self.input.bytes
    }

    pub fn has_errors(&self) -> bool {
        self.outcome.findings.iter().any(|finding| finding.status == Status::Error)
    }
}

impl Project {
    /// `default_profile` also says what becomes of the output: only under `Build` is it a generated
    /// file, which can have line markers.
    pub fn new(options: Options, default_profile: Profile) -> Self {
        Self {
            options,
            default_profile,
            command: None,
            supervisor: None,
            scans: Arc::default(),
            folders: Mutex::default(),
        }
    }

    /// The project as one compiler command sees it.
    pub fn of_command(options: Options, command: &CommandLine) -> Self {
        let project = Self { command: Some(command.clone()), ..Self::new(options, Profile::Build) };
        project.take_modules_from(command.sources().iter().map(|source| &source.path));
        project
    }

    pub fn supervised_by(self, supervisor: Option<impl Supervisor + 'static>) -> Self {
        Self { supervisor: supervisor.map(|own| Box::new(own) as _), ..self }
    }

    /// Lets the sources of the run define modules for one another, wherever they are.
    fn take_modules_from<'a>(&self, sources: impl Iterator<Item = &'a PathBuf>) {
        self.scans.run.get_or_init(|| Scan::new(sources.map(|path| files::resolve(path)).collect()));
    }

    /// The settings and modules for the source at `path`, which need not exist.
    pub fn folder_of(&self, path: &Path) -> Result<Arc<Folder>> {
        let directory = files::folder_of(path);
        let mut folders = self.folders.lock().expect("no thread panics while it loads settings");
        if let Some(folder) = folders.get(&directory) {
            return Ok(folder.clone());
        }
        let config = self.options.config_for(&directory)?;
        let mut settings = self.options.settings(&config, self.default_profile);
        // A source that was generated outside the tree has the tuning of its original.
        let nearest = || tuning::find(&directory).or_else(|| tuning::find(config.path.as_ref()?.parent()?));
        let named = self.options.tuning.as_deref().map(files::resolve);
        let tuning = if settings.profile == Profile::Build { named.or_else(nearest) } else { None };
        settings.choices = tuning.as_deref().map(tuning::read).transpose()?.unwrap_or_default();
        self.supervisor.iter().for_each(|supervisor| supervisor.steer(&mut settings));
        let mut search = self.command.as_ref().map_or_else(Vec::new, CommandLine::search_path);
        search.extend(self.options.include.iter().chain(&config.include).cloned());
        if let Some(command) = &self.command {
            settings.compiler = Compiler::new(&command.gpus(), command.optimisation() == Some("0"));
            settings.do_concurrent = command.do_concurrent().unwrap_or(settings.do_concurrent);
            settings.macros = command.macros().collect();
            settings.line_length = command.fixed_line_length();
            // flang names a kernel after the inode of its file, which for a temporary file is arbitrary.
            settings.line_markers = true;
        }
        let places = Places { folder: directory.clone(), search, in_build: self.command.is_some() };
        let loader = Arc::new(FileLoader::new(places, self.scans.clone()));
        let alike = folders.values().find(|other| other.config.path == config.path);
        let index = alike
            .map_or_else(|| Index::new(loader.clone(), &settings), |other| other.index.with_loader(loader.clone()));
        let folder = Arc::new(Folder { config, settings, index, loader, tuning });
        folders.insert(directory, folder.clone());
        Ok(folder)
    }

    pub fn rewrite(&self, path: &Path, bytes: Vec<u8>) -> Result<Rewritten> {
        self.rewrite_with(path, bytes, |_| {})
    }

    /// Rewrites with settings that `adjust` has changed. An excluded file comes back as it is.
    pub fn rewrite_with(&self, path: &Path, bytes: Vec<u8>, adjust: impl FnOnce(&mut Settings)) -> Result<Rewritten> {
        let folder = self.folder_of(path)?;
        if folder.config.excludes(path) {
            return Ok(Rewritten::unchanged(path, bytes));
        }
        let input = Input { name: path.to_string_lossy().into_owned(), bytes };
        let mut settings = folder.settings.clone();
        adjust(&mut settings);
        // A bug that one file trips must not cost an editor its buffer, or a run its other files.
        let result = panic::catch_unwind(AssertUnwindSafe(|| offlift::rewrite(&input, &folder.index, &settings)));
        let result = result.map_err(|_| anyhow!("{}: offlift hit a bug, and leaves this file alone", input.name))?;
        let outcome = result.with_context(|| input.name.clone())?;
        let file = Rewritten { path: path.to_owned(), input, outcome, expansion: None };
        self.supervisor.iter().try_for_each(|supervisor| supervisor.observe(&file, &settings))?;
        Ok(file)
    }

    /// Every file that may have shaped the output. The sources of a run share what they read, so the
    /// files that any of them loaded count for all that hold offload code.
    pub fn dependencies(&self, file: &Rewritten) -> Result<BTreeSet<PathBuf>> {
        let folder = self.folder_of(&file.path)?;
        let mut needed = if offlift::may_offload(&file.input.bytes) { self.scans.loaded() } else { BTreeSet::new() };
        needed.extend(file.expansion.iter().flat_map(|expansion| expansion.includes(&file.path, &folder)));
        needed.extend(folder.config.path.iter().chain(&folder.tuning).cloned());
        needed.insert(files::resolve(&file.path));
        Ok(needed)
    }
}
