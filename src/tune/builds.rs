//! The first stage of `tune`: a folder with one built program for each candidate.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::candidate::{CURRENT, Candidate, REFERENCE};
use super::trial::{Builder, Record};
use super::{json, progress};
use crate::project::files;

const MANIFEST: &str = "builds.json";
const VERSION: u32 = 1;

/// The folder holds no absolute path that matters, so it can move to another machine.
#[derive(Serialize, Deserialize)]
pub struct Builds {
    version: u32,
    /// The program's file name.
    program: PathBuf,
    /// The reference comes first. Empty until all are built.
    pub builds: Vec<Build>,
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Build {
    pub name: String,
    pub record: Record,
}

/// How to build the program, and the other files that it needs beside it.
pub struct Recipe<'a> {
    pub builder: Builder<'a>,
    pub companions: &'a [PathBuf],
}

impl Builds {
    pub fn create(folder: &Path, recipe: &Recipe, candidates: &[Candidate]) -> Result<Self> {
        let is_ours = folder.join(MANIFEST).is_file();
        let is_unused = !folder.exists() || fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
        ensure!(is_ours || is_unused, "{} holds other files; name a new folder with --trials", folder.display());
        let program = recipe.builder.program.file_name().context("--program names no file")?.into();
        let mut this = Self { version: VERSION, program, builds: Vec::new(), folder: files::resolve(folder) };
        this.save()?;
        files::write(&folder.join(".gitignore"), b"*\n")?;

        let named = |name: &str| name.parse::<Candidate>().expect("the name is valid");
        let mut builds = vec![this.build(recipe, &named(REFERENCE), None)?];
        let optional = candidates.iter().filter(|candidate| ![REFERENCE, CURRENT].contains(&candidate.name.as_str()));
        let mut others = Vec::new();
        for candidate in optional.unique_by(|candidate| &candidate.name) {
            match this.build(recipe, candidate, Some(&builds[0].record)) {
                Ok(build) => others.push(build),
                Err(error) => progress("skipped", format!("{error:#}")),
            }
        }
        // Built last, so that the user's tree is left as a usual build leaves it.
        builds.push(this.build(recipe, &named(CURRENT), Some(&builds[0].record))?);
        for build in others {
            match builds.iter().find(|earlier| earlier.record.digest == build.record.digest) {
                Some(twin) => progress("skipped", format!("{} is the same program as {}", build.name, twin.name)),
                None => builds.push(build),
            }
        }
        this.builds = builds;
        this.save()?;
        Ok(this)
    }

    pub fn open(folder: &Path) -> Result<Self> {
        let hint = || format!("{} holds no finished builds; make them with --build", folder.display());
        let this: Self = json::read(&folder.join(MANIFEST)).with_context(hint)?;
        ensure!(this.version == VERSION && !this.builds.is_empty(), hint());
        Ok(Self { folder: files::resolve(folder), ..this })
    }

    /// Builds a candidate, and copies its files into a folder of its own.
    pub fn build(&self, recipe: &Recipe, candidate: &Candidate, like: Option<&Record>) -> Result<Build> {
        progress("building", &candidate.name);
        let folder = self.folder.join(&candidate.name);
        fs::create_dir_all(&folder)?;
        let log = folder.join("build.log");
        let record = recipe.builder.build(&candidate.plan, like, &log);
        let record = record.with_context(|| format!("cannot build {} (see {})", candidate.name, log.display()))?;
        for file in recipe.companions.iter().map(PathBuf::as_path).chain([recipe.builder.program]) {
            let copy = folder.join(file.file_name().unwrap_or_default());
            ensure!(files::resolve(file) != copy, "{} lies in the folder of the trials", file.display());
            fs::copy(file, copy).with_context(|| format!("cannot copy {}", file.display()))?;
        }
        Ok(Build { name: candidate.name.clone(), record })
    }

    /// The absolute path of a build's program.
    pub fn program(&self, build: &Build) -> PathBuf {
        self.folder.join(&build.name).join(&self.program)
    }

    fn save(&self) -> Result<()> {
        json::write(&self.folder.join(MANIFEST), self)
    }
}
