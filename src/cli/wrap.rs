use std::ffi::OsString;
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Result, ensure};
use offlift::Form;

use crate::output::{self, Format};
use crate::project::{Batch, Config, Options, Project, files};
use crate::toolchain::command_line::{CommandLine, CompiledSource};
use crate::toolchain::listing;
use crate::toolchain::preprocess::{self, Rejected};
use crate::toolchain::process::{self, Guard};
use crate::toolchain::scratch::Scratch;
use crate::tune::trial;

/// Run a compiler on rewritten copies of its Fortran sources
#[derive(clap::Args)]
#[command(after_help = "\
Options for offlift go before the compiler; everything after it is the compiler's.

Examples:
  make FC=\"offlift wrap flang\"
  cmake -B build -DCMAKE_Fortran_COMPILER_LAUNCHER=\"offlift;wrap\"
  offlift wrap --keep kept flang -fopenmp --offload-arch=gfx90a -O3 -c flux.f90")]
pub struct Args {
    /// The compiler and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "COMPILER", value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
    /// Also save each rewritten source under this folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Do not add the options that `offlift flags` prints to a device link
    #[arg(long)]
    no_link_option: bool,
    /// Show each declined rewrite with its file, line and reason
    #[arg(long)]
    show_declined: bool,
    #[command(flatten)]
    options: Options,
}

/// A source, and the text to compile in its place.
type Substitute<'a> = (&'a CompiledSource, Vec<u8>);

pub fn run(args: Args) -> Result<ExitCode> {
    let (program, words) = args.command.split_first().expect("clap requires the compiler");
    let command = CommandLine::new(program, words);
    if !command.offloads() {
        return Err(process::replace_by(Command::new(program).args(words)));
    }
    // The compiler reports the sources that cannot be read.
    let read = |source: CompiledSource| fs::read(&source.path).ok().map(|bytes| (source, bytes));
    let sources: Vec<_> = command.sources().into_iter().filter_map(read).collect();

    let mut added = command.missing_link_options();
    if !added.is_empty()
        && (trial::is_stock()?
            || args.no_link_option
            || config(&args.options, sources.first())?.link_option == Some(false))
    {
        added.clear();
    }
    let rewrite = |read @ (source, bytes): &(CompiledSource, Vec<u8>)| {
        let options = Options { config: config(&args.options, Some(read))?.path, ..args.options.clone() };
        Project::of_command(options, &command).supervised_by(trial::Trial::current()?).rewrite_compiled(
            &command,
            source,
            bytes.clone(),
        )
    };
    let batch: Batch = sources.iter().map(rewrite).collect();
    if let Some(Rejected(output)) = batch.failures.iter().find_map(|failure| failure.downcast_ref()) {
        io::stderr().write_all(&output.stderr)?;
        return Ok(process::end_like(output.status));
    }
    output::findings(&batch, Format::Text, args.show_declined)?;
    if batch.failed() {
        return Ok(ExitCode::from(super::FAILURE));
    }

    // Fixed form comes out 72 columns wide, and the width can only be set for all sources at once.
    let is_fixed = |source: &CompiledSource| source.form == Form::Fixed;
    let results = || sources.iter().zip(&batch.files);
    let narrow = command.fixed_line_length().is_some()
        && results().any(|((source, _), file)| is_fixed(source) && file.changed());
    added.extend(narrow.then_some("-ffixed-line-length=72"));
    let mut copies = Vec::new();
    for ((source, bytes), file) in results() {
        if file.changed() {
            io::stderr().write_all(file.expansion.as_ref().map_or(&[], |expansion| &expansion.warnings))?;
            copies.push((source, file.outcome.text.clone()));
        } else if narrow && is_fixed(source) {
            let expanded = preprocess::expand(&command, source, bytes)?;
            io::stderr().write_all(&expanded.warnings)?;
            copies.push((source, preprocess::shield(&command, &expanded.text)));
        }
    }
    if copies.is_empty() {
        return Err(process::replace_by(Command::new(program).args(words).args(added)));
    }
    if let Some(folder) = &args.keep {
        copies.iter().try_for_each(|copy| keep(copy, folder))?;
    }
    compile(&command, &added, &copies).map(process::end_like)
}

/// The settings of a source, or else of the file that it was generated from. With no source, those of
/// the working folder.
fn config(options: &Options, source: Option<&(CompiledSource, Vec<u8>)>) -> Result<Config> {
    let Some((source, bytes)) = source else { return options.config_for(&files::resolve(Path::new("."))) };
    let own = options.config_for(&files::folder_of(&source.path))?;
    match listing::generated_from(bytes).filter(|_| own.path.is_none()) {
        Some(original) => options.config_for(&files::folder_of(original)),
        None => Ok(own),
    }
}

fn keep((source, text): &Substitute, folder: &Path) -> Result<()> {
    let names = source.path.components().filter(|part| matches!(part, Component::Normal(_)));
    let kept = folder.join(names.collect::<PathBuf>());
    ensure!(files::resolve(&kept) != files::resolve(&source.path), "--keep would overwrite {}", kept.display());
    files::write(&kept, text)
}

fn compile(original: &CommandLine, added: &[&str], copies: &[Substitute]) -> Result<ExitStatus> {
    let mut guard = Guard::new()?;
    let scratch = Scratch::new(copies.iter().map(|(source, text)| (&source.path, text)).collect::<Vec<_>>())?;
    let (mut line, mut renames) = (original.clone(), Vec::new());
    for (number, (source, text)) in copies.iter().enumerate() {
        // The name gives the source form and the names of the outputs, so it stays.
        let copy = scratch.path().join(number.to_string()).join(source.path.file_name().unwrap_or_default());
        files::write(&copy, text)?;
        line.substitute(source, &copy);
        renames.push((copy.as_os_str().as_bytes().to_vec(), source.path.as_os_str().as_bytes().to_vec()));
    }
    let mut command = line.command();
    command.args(added);
    if io::stderr().is_terminal() && !original.chooses_colour() {
        command.arg("-fcolor-diagnostics");
    }
    let mut status = guard.run(&mut command, renames)?;
    // A dependency file must name the user's files, not the copy.
    for mut command in copies.iter().filter_map(|(source, _)| original.list_dependencies(source)) {
        if status.success() {
            status = guard.run(&mut command, Vec::new())?;
        }
    }
    Ok(status)
}
