use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use offlift::Profile;

use crate::output::{self, Format, depfile};
use crate::project::{Batch, Options, Project, Source, Walk, files};
use crate::tune::trial::Trial;

/// Write rewritten copies of sources, for a compiler to read
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  offlift rewrite flux.f90 -o build/flux.f90
  offlift rewrite --profile source flux.f90
  offlift rewrite --preprocess flang -DGPU -Iinclude flux.F90 -o build/flux.F90
  offlift rewrite src -o build/src --depfile build/offlift.d")]
pub struct Args {
    /// Files and folders
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// The file to write, or the folder if there are several [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Write the files that the outputs depend on, in Make's syntax
    #[arg(long, value_name = "FILE", requires = "output")]
    depfile: Option<PathBuf>,
    /// The depfile's target, such as a stamp file [default: each output]
    #[arg(long, value_name = "NAME", requires = "depfile")]
    depfile_target: Option<PathBuf>,
    /// Expand macros and includes first, with this flang command, such as "flang -fopenmp-version=52"
    #[arg(long, value_name = "COMPILER")]
    preprocess: Option<String>,
    /// Show each declined rewrite with its file, line and reason
    #[arg(long)]
    show_declined: bool,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let project = Project::new(args.options.clone(), Profile::Build).supervised_by(Trial::current()?);
    let folder = args.output_folder()?;
    let sources = project.sources(&args.paths, Walk::Compiled { output: folder });
    let outputs = match &args.output {
        Some(output) => destinations(sources.iter().flatten(), output, folder.is_some())?,
        None => HashMap::new(),
    };
    let compiler = args.preprocess.as_deref().map(|text| shlex::split(text).context("--preprocess has an open quote"));
    let compiler = compiler.transpose()?;
    let batch = Batch::run(sources, |source| match &compiler {
        Some(compiler) => project.rewrite_preprocessed(compiler, &source.path),
        None => project.rewrite(&source.path, files::read(&source.path)?),
    });
    output::findings(&batch, Format::Text, args.show_declined)?;
    if batch.failed() {
        return Ok(ExitCode::from(super::FAILURE));
    }

    let mut rules = Vec::new();
    for file in &batch.files {
        let Some(output) = outputs.get(&file.path) else {
            let mut out = io::stdout().lock();
            out.write_all(file.output())?;
            out.flush()?;
            continue;
        };
        if !(output.is_file() && files::read(output)? == file.output()) {
            files::write(output, file.output())?;
        }
        if args.depfile.is_some() {
            let target = args.depfile_target.as_ref().unwrap_or(output);
            rules.extend(project.dependencies(file)?.into_iter().map(|needed| (target.clone(), needed)));
        }
    }
    if let Some(path) = &args.depfile {
        files::write(path, &depfile::render(rules))?;
    }
    Ok(ExitCode::SUCCESS)
}

impl Args {
    /// `-o` names a folder if it is one, ends in a slash, or has to take several files.
    fn output_folder(&self) -> Result<Option<&Path>> {
        let several = self.paths.len() > 1 || self.paths[0].is_dir();
        ensure!(!several || self.output.is_some(), "a folder or several files need -o DIR");
        let is_folder = |path: &&Path| several || path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
        Ok(self.output.as_deref().filter(is_folder))
    }
}

/// The output for each source's path. No output may land on a source or on another output.
fn destinations<'a>(
    sources: impl Iterator<Item = &'a Source> + Clone,
    output: &Path,
    is_folder: bool,
) -> Result<HashMap<PathBuf, PathBuf>> {
    let mut taken: HashMap<_, _> = sources.clone().map(|source| (files::resolve(&source.path), &source.path)).collect();
    let mut outputs = HashMap::new();
    for source in sources {
        let destination = if is_folder { output.join(&source.relative) } else { output.to_owned() };
        let resolved = files::resolve(&destination);
        if let Some(other) = taken.insert(resolved.clone(), &source.path) {
            let (destination, other_name) = (destination.display(), other.display());
            if files::resolve(other) == resolved {
                bail!("{destination} would overwrite the source {other_name}; `offlift fix` rewrites in place");
            }
            bail!("{other_name} and {} would both be written to {destination}", source.path.display());
        }
        outputs.insert(source.path.clone(), destination);
    }
    Ok(outputs)
}
