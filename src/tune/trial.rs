//! Steers the `wrap` and `rewrite` processes inside a user's build, and hears back from them.
//!
//! `$OFFLIFT_TRIAL` names a folder that holds the plan. Each process adds a record for each source.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, bail, ensure};
use offlift::{Choice, Settings};
use serde::{Deserialize, Serialize};

use super::site::Site;
use super::{json, shell};
use crate::project::tuning::Choices;
use crate::project::{Rewritten, Supervisor, files};

const VARIABLE: &str = "OFFLIFT_TRIAL";
const PLAN: &str = "plan.json";
const RECORDS: &str = "records";
const REBUILD_HINT: &str = "the command must compile every source each time, as `make -B` does";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Plan {
    /// As if offlift were not there.
    Stock,
    /// One choice for every kernel, whatever the tuning file says.
    Uniform(Choice),
    /// The usual build, with these choices over those of the tuning file.
    Tuned(Choices),
}

/// What offlift did to a source, or to all the sources of a build.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    pub sites: Vec<Site>,
    /// Equal for builds that compiled the same texts.
    pub digest: u64,
}

/// The trial that this process is part of.
pub struct Trial {
    folder: PathBuf,
    plan: Plan,
}

impl Trial {
    pub fn current() -> Result<Option<Self>> {
        let join = |folder: PathBuf| Ok(Self { plan: json::read(&folder.join(PLAN))?, folder });
        env::var_os(VARIABLE).map(PathBuf::from).map(join).transpose()
    }
}

impl Supervisor for Trial {
    fn steer(&self, settings: &mut Settings) {
        match &self.plan {
            Plan::Stock => settings.select = Some(BTreeSet::new()),
            Plan::Uniform(choice) => (settings.choices, settings.default_choice) = (Choices::new(), *choice),
            Plan::Tuned(choices) => settings.choices.extend(choices.clone()),
        }
    }

    fn observe(&self, file: &Rewritten, settings: &Settings) -> Result<()> {
        let mut hasher = DefaultHasher::new();
        file.outcome.text.hash(&mut hasher);
        let record = Record { sites: Site::all_of(file, settings), digest: hasher.finish() };
        // Processes run side by side, and records with one name would be the same anyway.
        file.path.hash(&mut hasher);
        json::write(&self.folder.join(RECORDS).join(format!("{:x}", hasher.finish())), &record)
    }
}

/// Whether this process must leave the compiler's options as they are.
pub fn is_stock() -> Result<bool> {
    Ok(Trial::current()?.is_some_and(|trial| trial.plan == Plan::Stock))
}

/// A user's way to build their program.
pub struct Builder<'a> {
    pub command: &'a str,
    pub program: &'a Path,
}

impl Builder<'_> {
    /// Runs the command under a plan. `like` is an earlier build, whose kernels this one must all compile again.
    pub fn build(&self, plan: &Plan, like: Option<&Record>, log: &Path) -> Result<Record> {
        let folder = tempfile::Builder::new().prefix(".offlift-trial-").tempdir_in(files::folder_of(log))?;
        json::write(&folder.path().join(PLAN), plan)?;
        fs::create_dir(folder.path().join(RECORDS))?;
        shell::writing(&[self.program], || {
            shell::run(shell::command(self.command).env(VARIABLE, folder.path()), log, log, None)
        })?;

        let mut whole = Record::default();
        for entry in fs::read_dir(folder.path().join(RECORDS))? {
            let record: Record = json::read(&entry?.path())?;
            whole.sites.extend(record.sites);
            whole.digest = whole.digest.wrapping_add(record.digest);
        }
        whole.sites.sort_by(|a, b| (&a.file, a.line, &a.key).cmp(&(&b.file, b.line, &b.key)));
        ensure!(!whole.sites.is_empty(), "no kernel went through `offlift wrap` or `offlift rewrite`; {REBUILD_HINT}");
        let keys: BTreeSet<_> = whole.sites.iter().map(|site| &site.key).collect();
        if let Some(missed) = like.and_then(|like| like.sites.iter().find(|site| !keys.contains(&site.key))) {
            bail!("{} was not compiled again; {REBUILD_HINT}", missed.file);
        }
        Ok(whole)
    }
}
