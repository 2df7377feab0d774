//! `offlift.toml`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use offlift::{Form, InlinePolicy, Profile};
use serde::Deserialize;

use super::files;
use super::options::{Define, MacroName, RuleName};

const FILE_NAME: &str = "offlift.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub profile: Option<Profile>,
    pub select: Option<Vec<RuleName>>,
    pub ignore: Vec<RuleName>,
    /// Relative to the file as written, and absolute once read.
    pub include: Vec<PathBuf>,
    pub define: Vec<Define>,
    pub undefine: Vec<MacroName>,
    pub line_length: Option<NonZeroUsize>,
    pub inline: Option<InlinePolicy>,
    pub do_concurrent: Option<offlift::DoConcurrent>,
    pub form: Option<Form>,
    pub line_markers: Option<bool>,
    pub link_option: Option<bool>,
    exclude: Vec<String>,
    /// The file that this came from.
    #[serde(skip)]
    pub path: Option<PathBuf>,
    #[serde(skip)]
    excluded: Option<Gitignore>,
}

impl Config {
    /// The nearest file in or above an absolute folder, or the defaults.
    pub fn find(folder: &Path) -> Result<Self> {
        let nearest = folder.ancestors().map(|folder| folder.join(FILE_NAME)).find(|file| file.is_file());
        nearest.map_or_else(|| Ok(Self::default()), |file| Self::read(&file))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let context = || format!("invalid settings in {}", path.display());
        let mut config: Self = toml::from_slice(&files::read(path)?).with_context(context)?;
        let folder = files::folder_of(path);
        let mut patterns = GitignoreBuilder::new(&folder);
        for pattern in &config.exclude {
            patterns.add_line(None, pattern).with_context(context)?;
        }
        config.excluded = Some(patterns.build().with_context(context)?);
        config.include = config.include.iter().map(|path| folder.join(path)).collect();
        config.path = Some(files::resolve(path));
        Ok(config)
    }

    pub fn excludes(&self, source: &Path) -> bool {
        self.excluded.as_ref().filter(|patterns| !patterns.is_empty()).is_some_and(|patterns| {
            let source = files::folder_of(source).join(source.file_name().unwrap_or_default());
            source.starts_with(patterns.path()) && patterns.matched_path_or_any_parents(source, false).is_ignore()
        })
    }
}
