//! How the tuning file and a running trial enter a rewrite.

use std::path::{Path, PathBuf};

use anyhow::Result;
use offlift::{Profile, Settings};

use super::file;
use super::trial::Trial;
use crate::project::{Config, Rewritten, files};

pub struct Tuning {
    /// The tuning file in force.
    pub file: Option<PathBuf>,
    trial: Option<Trial>,
}

impl Tuning {
    /// Puts the choices for the sources of a resolved folder into their settings. `named` is the user's own file.
    pub fn apply(named: Option<&Path>, folder: &Path, config: &Config, settings: &mut Settings) -> Result<Self> {
        let mut this = Self { file: None, trial: Trial::current()? };
        if settings.profile == Profile::Build {
            // A source that was generated outside the tree has the settings of its original.
            let nearest = || file::find(folder).or_else(|| file::find(config.path.as_ref()?.parent()?));
            this.file = named.map(files::resolve).or_else(nearest);
            settings.choices = this.file.as_deref().map(file::read).transpose()?.unwrap_or_default();
        }
        this.trial.iter().for_each(|trial| trial.steer(settings));
        Ok(this)
    }

    pub fn observe(&self, file: &Rewritten, settings: &Settings) -> Result<()> {
        self.trial.as_ref().map_or(Ok(()), |trial| trial.record(file, settings))
    }
}
