//! What `diff`, `check` and `fix` share: their arguments, and the run over a tree.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use offlift::Profile;

use crate::output::{self, Format, Tense};
use crate::project::{Batch, Options, Project, Walk, files};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Files and folders, or - for standard input
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// The file that standard input stands for; it gives the source form and the settings
    #[arg(long, value_name = "NAME")]
    stdin_filename: Option<PathBuf>,
    /// Show each declined rewrite with its file, line and reason
    #[arg(long)]
    show_declined: bool,
    /// Leave out the closing summary
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    options: Options,
}

impl Args {
    /// The text on standard input, if that is what the paths ask for.
    pub fn stdin(&self) -> Result<Option<Vec<u8>>> {
        if !self.paths.iter().any(|path| path == Path::new("-")) {
            ensure!(self.stdin_filename.is_none(), "--stdin-filename needs - as the path");
            return Ok(None);
        }
        ensure!(self.paths.len() == 1, "standard input cannot be combined with other paths");
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
        Ok(Some(bytes))
    }

    /// Rewrites everything in memory.
    pub fn run(&self, stdin: Option<&[u8]>) -> Batch {
        let project = Project::new(self.options.clone(), Profile::Source);
        if let Some(bytes) = stdin {
            let path = self.stdin_filename.as_deref().unwrap_or(Path::new("stdin.f90"));
            return Batch::from_iter([project.rewrite(path, bytes.to_vec())]);
        }
        let sources = project.sources(&self.paths, Walk::Maintained);
        Batch::run(sources, |source| project.rewrite(&source.path, files::read(&source.path)?))
    }

    /// Prints the findings and the summary, and gives the exit status: `success` unless something failed.
    pub fn conclude(&self, batch: &Batch, format: Format, tense: Tense, success: ExitCode) -> Result<ExitCode> {
        output::findings(batch, format, self.show_declined)?;
        // An editor's filter may mix standard error into the buffer.
        let is_filter = self.paths == [Path::new("-")];
        let all_failed = batch.files.is_empty() && batch.failed();
        if !(self.quiet || is_filter || all_failed) {
            output::summary::print(batch, tense, self.show_declined);
        }
        Ok(if batch.failed() { ExitCode::from(super::FAILURE) } else { success })
    }
}
