//! Finds the sources that a command's paths stand for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ignore::WalkBuilder;

use super::{Project, files};

const EXTENSIONS: &[&str] = &["f", "for", "ftn", "f77", "fpp", "f90", "f95", "f03", "f08", "f18", "f23", "fypp"];

pub struct Source {
    pub path: PathBuf,
    /// Its path below the folder that was named, or else its file name.
    pub relative: PathBuf,
}

/// Which files of a folder count. A file that is named always does.
#[derive(Clone, Copy)]
pub enum Walk<'a> {
    /// Those that people edit: not what .gitignore lists, and no links.
    Maintained,
    /// All that a build may compile, except earlier output.
    Compiled { output: Option<&'a Path> },
}

pub fn is_fortran(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

impl Project {
    /// The sources of this run, in a stable order. From here on, they also serve as modules.
    pub fn sources(&self, paths: &[PathBuf], walk: Walk) -> Vec<Result<Source>> {
        let mut sources = Vec::new();
        for path in paths {
            if path.is_dir() {
                sources.extend(below(path, walk));
            } else {
                sources.push(Ok(Source { path: path.clone(), relative: path.file_name().unwrap_or_default().into() }));
            }
        }
        self.take_modules_from(sources.iter().flatten().map(|source| &source.path));
        if let Walk::Maintained = walk {
            let mut seen = HashSet::new();
            let excluded = |path: &Path| self.folder_of(path).is_ok_and(|folder| folder.config.excludes(path));
            let mut wanted = |source: &Source| !excluded(&source.path) && seen.insert(files::resolve(&source.path));
            sources.retain(|source| source.as_ref().map_or(true, &mut wanted));
        }
        sources
    }
}

fn below(folder: &Path, walk: Walk) -> Vec<Result<Source>> {
    let mut walker = WalkBuilder::new(folder);
    walker.require_git(false).sort_by_file_name(Ord::cmp);
    if let Walk::Compiled { output } = walk {
        let output = output.map(files::resolve);
        walker.standard_filters(false).hidden(true);
        walker.filter_entry(move |entry| !entry.path().is_dir() || Some(files::resolve(entry.path())) != output);
    }
    let source = |entry: ignore::DirEntry| {
        let path = entry.path();
        let counts = matches!(walk, Walk::Compiled { .. }) || !entry.path_is_symlink();
        (is_fortran(path) && counts && path.is_file()).then(|| Source {
            path: path.strip_prefix(".").unwrap_or(path).to_owned(),
            relative: path.strip_prefix(folder).unwrap_or(path).to_owned(),
        })
    };
    walker.build().filter_map(|entry| entry.map(source).map_err(Into::into).transpose()).collect()
}
