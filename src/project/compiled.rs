//! Rewrites a source as the compiler sees it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use offlift::{Loader, Settings};

use super::{Folder, Project, Rewritten, files};
use crate::toolchain::command_line::{CommandLine, CompiledSource};
use crate::toolchain::{listing, preprocess};

/// Stands in for the GPU when `--preprocess` names none.
const SOME_GPU: &str = "--offload-arch=gfx90a";

/// What is left over from preprocessing a source.
pub struct Expansion {
    /// The source as it was written.
    pub source: Vec<u8>,
    /// The preprocessor's warnings, which compiling its output does not repeat.
    pub warnings: Vec<u8>,
    /// The files that gave lines to the output.
    origins: BTreeSet<PathBuf>,
}

impl Project {
    /// Rewrites one source of a compiler command, after the preprocessor if that makes a difference.
    pub fn rewrite_compiled(
        &self,
        command: &CommandLine,
        source: &CompiledSource,
        bytes: Vec<u8>,
    ) -> Result<Rewritten> {
        let config = &self.folder_of(&source.path)?.config;
        if config.excludes(&source.path) || listing::generated_from(&bytes).is_some_and(|path| config.excludes(path)) {
            return Ok(Rewritten::unchanged(&source.path, bytes));
        }
        let as_compiled = |settings: &mut Settings| {
            settings.form = Some(source.form);
            settings.macros.clear();
            // Fixed form is always preprocessed, which gives it the standard's width.
            settings.line_length = None;
        };
        if !preprocess::is_needed(command, source, &bytes) {
            if !offlift::may_offload(&bytes) {
                return Ok(Rewritten::unchanged(&source.path, bytes));
            }
            let file = self.rewrite_with(&preprocess::name(&source.path), bytes, as_compiled)?;
            return Ok(Rewritten { path: source.path.clone(), ..file });
        }
        let expanded = preprocess::expand(command, source, &bytes)?;
        let mut file = self.rewrite_with(&source.path, expanded.text, as_compiled)?;
        if file.changed() && source.has_macros {
            file.outcome.text = preprocess::shield(command, &file.outcome.text);
        }
        file.expansion = Some(Expansion { source: bytes, warnings: expanded.warnings, origins: expanded.origins });
        Ok(file)
    }

    /// Rewrites a source as `compiler` sees it under this project's macros, include paths and form.
    pub fn rewrite_preprocessed(&self, compiler: &[String], path: &Path) -> Result<Rewritten> {
        let folder = self.folder_of(path)?;
        let (program, options) = compiler.split_first().context("--preprocess names no compiler")?;
        let mut words: Vec<OsString> = options.iter().map(Into::into).collect();
        words.push("-fopenmp".into());
        let given = CommandLine::new(program.as_ref(), &words);
        if !given.offloads() {
            words.push(SOME_GPU.into());
        }
        let width = given.fixed_line_length().or(folder.settings.line_length);
        words.extend(width.map(|columns| format!("-ffixed-line-length={columns}").into()));
        words.extend(folder.settings.macros.iter().map(|(name, value)| match value {
            Some(value) => format!("-D{name}={value}").into(),
            None => format!("-U{name}").into(),
        }));
        let search = self.options.include.iter().chain(&folder.config.include);
        words.extend(search.flat_map(|folder| ["-I".into(), folder.into()]));
        words.extend(folder.settings.form.map(|form| format!("-f{form:?}-form").to_lowercase().into()));
        words.extend(["-x".into(), "f95".into(), preprocess::name(path).into()]);
        let command = CommandLine::new(program.as_ref(), &words);
        let source = CompiledSource { path: path.to_owned(), ..command.sources().pop().expect("one was just added") };

        let mut file = self.rewrite_compiled(&command, &source, files::read(path)?)?;
        if file.changed() && file.expansion.is_some() && !folder.settings.line_markers {
            let lines = file.outcome.text.split_inclusive(|&byte| byte == b'\n');
            file.outcome.text = lines.filter(|line| listing::marker(line).is_none()).flatten().copied().collect();
        }
        Ok(file)
    }
}

impl Expansion {
    /// The files that the source may include. Headers that only define macros leave no trace in the
    /// preprocessor's output, so every `#include` is followed as well.
    pub(super) fn includes(&self, source: &Path, folder: &Folder) -> BTreeSet<PathBuf> {
        let mut found: BTreeSet<_> =
            self.origins.iter().filter(|path| path.is_file()).map(|path| files::resolve(path)).collect();
        let mut unread = vec![(source.to_string_lossy().into_owned(), self.source.clone())];
        let mut seen = BTreeSet::new();
        while let Some((from, text)) = unread.pop() {
            let lines = String::from_utf8_lossy(&text);
            let directives = lines.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
            let names =
                directives.filter_map(|line| line.trim_start().strip_prefix("include")?.split(['"', '<', '>']).nth(1));
            let headers = names.filter_map(|name| folder.loader.include(name, &from));
            unread.extend(
                headers
                    .filter(|header| seen.insert(files::resolve(header.name.as_ref())))
                    .map(|header| (header.name, header.bytes)),
            );
        }
        found.append(&mut seen);
        found
    }
}
