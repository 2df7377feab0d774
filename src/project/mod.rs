//! Joins the engine to the file system: which settings and which other files go with a source.

mod batch;
mod config;
pub mod files;
mod loader;
mod options;
mod scan;
mod sources;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use offlift::{Index, Input, Outcome, Profile, Settings, Status};

pub use batch::Batch;
use config::Config;
use loader::FileLoader;
pub use options::{Options, RuleName};
use scan::Scans;
pub use sources::{Source, Walk};

/// The settings and modules of one run. Nothing is read until a source needs it, and nothing twice.
pub struct Project {
    options: Options,
    default_profile: Profile,
    /// The files and folders that the user named. They may define modules.
    roots: Vec<PathBuf>,
    scans: Arc<Scans>,
    folders: Mutex<HashMap<PathBuf, Arc<Folder>>>,
}

/// What the sources of one folder share.
pub struct Folder {
    pub config: Config,
    pub settings: Settings,
    pub index: Index,
    loader: Arc<FileLoader>,
}

/// A source, and what the engine made of it.
pub struct Rewritten {
    pub path: PathBuf,
    pub input: Input,
    pub outcome: Outcome,
}

impl Rewritten {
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
    pub fn new(options: Options, default_profile: Profile, roots: &[PathBuf]) -> Self {
        let roots = roots.iter().map(|root| files::resolve(root)).collect();
        Self { options, default_profile, roots, scans: Arc::default(), folders: Mutex::default() }
    }

    /// The settings and modules for the source at `path`, which need not exist.
    pub fn folder_of(&self, path: &Path) -> Result<Arc<Folder>> {
        let directory = files::folder_of(path);
        let mut folders = self.folders.lock().expect("no thread panics while it loads settings");
        if let Some(folder) = folders.get(&directory) {
            return Ok(folder.clone());
        }
        let config = match &self.options.config {
            Some(file) => Config::read(file)?,
            None => Config::find(&directory)?,
        };
        let settings = self.options.settings(&config, self.default_profile);
        let search = self.options.include.iter().chain(&config.include).cloned().collect();
        let loader = Arc::new(FileLoader::new(directory.clone(), search, self.roots.clone(), self.scans.clone()));
        let index = Index::new(loader.clone(), &settings);
        let folder = Arc::new(Folder { config, settings, index, loader });
        folders.insert(directory, folder.clone());
        Ok(folder)
    }

    pub fn rewrite(&self, path: &Path, bytes: Vec<u8>) -> Result<Rewritten> {
        self.rewrite_with(path, bytes, |_| {})
    }

    /// Rewrites with settings that `adjust` has changed. An excluded file comes back as it is.
    pub fn rewrite_with(&self, path: &Path, bytes: Vec<u8>, adjust: impl FnOnce(&mut Settings)) -> Result<Rewritten> {
        let folder = self.folder_of(path)?;
        let input = Input { name: path.to_string_lossy().into_owned(), bytes };
        let outcome = if folder.config.excludes(path) {
            Outcome { text: input.bytes.clone(), ..Outcome::default() }
        } else {
            let mut settings = folder.settings.clone();
            adjust(&mut settings);
            offlift::rewrite(&input, &folder.index, &settings).with_context(|| input.name.clone())?
        };
        Ok(Rewritten { path: path.to_owned(), input, outcome })
    }

    /// Every file that may have shaped the output. The sources of a folder share one index, so the
    /// files that any of them loaded count for all that hold offload code.
    pub fn dependencies(&self, file: &Rewritten) -> Result<BTreeSet<PathBuf>> {
        let folder = self.folder_of(&file.path)?;
        let mut needed = if offlift::may_offload(&file.input.bytes) { folder.loader.loaded() } else { BTreeSet::new() };
        needed.extend(folder.config.path.clone());
        needed.insert(files::resolve(&file.path));
        Ok(needed)
    }
}
