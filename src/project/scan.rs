//! Finds out which source defines which module, without parsing.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use walkdir::{DirEntry, WalkDir};

use super::files;
use super::sources::is_fortran;

/// Fewer files than this are not worth a thread.
const FILES_PER_THREAD: usize = 32;

/// The sources that define each module, by its lower-case name.
type Modules = HashMap<String, Vec<PathBuf>>;

/// A set of sources, which is scanned when it is first asked about.
pub struct Scan {
    sources: Vec<PathBuf>,
    modules: OnceLock<Modules>,
}

impl Scan {
    pub fn new(sources: Vec<PathBuf>) -> Self {
        Self { sources, modules: OnceLock::new() }
    }

    pub fn definitions(&self, module: &str) -> &[PathBuf] {
        self.modules.get_or_init(|| modules_in(&self.sources)).get(module).map_or(&[], Vec::as_slice)
    }
}

/// What a run knows about modules' sources.
#[derive(Default)]
pub struct Scans {
    /// The sources that the run works on.
    pub run: OnceLock<Scan>,
    folders: Mutex<HashMap<PathBuf, Arc<Scan>>>,
    loaded: Mutex<HashSet<PathBuf>>,
}

impl Scans {
    pub fn note_loaded(&self, path: &Path) {
        self.loaded.lock().expect("nothing panics under the lock").insert(path.to_owned());
    }

    /// The modules and included files that the engine has been given so far.
    pub fn loaded(&self) -> BTreeSet<PathBuf> {
        self.loaded.lock().expect("nothing panics under the lock").iter().map(|path| files::resolve(path)).collect()
    }

    /// The sources directly in a folder.
    pub fn folder(&self, folder: &Path) -> Arc<Scan> {
        let mut folders = self.folders.lock().expect("nothing panics under the lock");
        let list = |folder: &PathBuf| {
            let entries =
                WalkDir::new(files::resolve(folder)).max_depth(1).into_iter().flatten().map(DirEntry::into_path);
            Arc::new(Scan::new(entries.filter(|path| is_fortran(path) && path.is_file()).collect()))
        };
        folders.entry(folder.to_owned()).or_insert_with_key(list).clone()
    }
}

fn modules_in(sources: &[PathBuf]) -> Modules {
    let scan = |sources: &[PathBuf]| {
        let defined = |path: &PathBuf| modules_of(&fs::read(path).unwrap_or_default());
        sources.iter().flat_map(|path| defined(path).into_iter().map(|name| (name, path.clone()))).collect::<Vec<_>>()
    };
    // Not rayon: a worker that waited here could steal a rewrite that waits for this very scan.
    let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let mut shares = sources.chunks(sources.len().div_ceil(cores).max(FILES_PER_THREAD));
    let found = thread::scope(|scope| {
        let own_share = shares.next().unwrap_or_default();
        let others: Vec<_> = shares.map(|share| scope.spawn(move || scan(share))).collect();
        let mut found = scan(own_share);
        found.extend(others.into_iter().flat_map(|thread| thread.join().expect("scanning does not panic")));
        found
    });
    let mut modules = Modules::new();
    for (name, path) in found {
        modules.entry(name).or_default().push(path);
    }
    modules
}

/// The names in a source's MODULE statements, in either source form.
fn modules_of(source: &[u8]) -> Vec<String> {
    let source = source.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(source);
    let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', source).map(|end| end + 1));
    let mut names: Vec<_> = starts.filter_map(|start| module_statement(&source[start..])).collect();
    names.dedup();
    names
}

/// The name, if `text` starts with a line that opens a module. `module procedure p` and its kin have a second word.
fn module_statement(text: &[u8]) -> Option<String> {
    let indent = text.iter().position(|byte| !matches!(byte, b' ' | b'\t'))?;
    let (keyword, rest) = text[indent..].split_at_checked(6)?;
    if !keyword.eq_ignore_ascii_case(b"module") {
        return None;
    }
    let mut lines = rest.split(|&byte| byte == b'\n');
    let first = lines.next()?;
    let mut statement = code(first).to_vec();
    if statement.is_empty() || statement == b"&" {
        statement.clear();
    } else if !first[0].is_ascii_whitespace() && indent < 6 {
        return None;
    }
    for line in lines.filter(|line| !code(line).is_empty()) {
        if !statement.is_empty() && statement.pop_if(|last| *last == b'&').is_none() {
            break;
        }
        let fixed_continuation = line.strip_prefix(b"     ").filter(|rest| !matches!(rest.first(), Some(b' ')));
        match (code(line).strip_prefix(b"&"), fixed_continuation) {
            (Some(rest), _) => statement.extend(rest),
            (None, Some(rest)) if code(first).is_empty() => statement.extend(code(&rest[1..])),
            _ => statement.extend([b" ", code(line)].concat()),
        }
    }
    // Fixed form ignores what follows column 72.
    let without_sequence_number = first.get(..72usize.saturating_sub(indent + 6)).filter(|_| indent >= 6).map(code);
    let is_name = |word: &&[u8]| {
        word.first().is_some_and(u8::is_ascii_alphabetic)
            && word.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$')
    };
    let name = [Some(statement.trim_ascii()), without_sequence_number].into_iter().flatten().find(is_name)?;
    Some(String::from_utf8_lossy(name).to_ascii_lowercase())
}

/// A line's first statement, without comment or surrounding blanks.
fn code(line: &[u8]) -> &[u8] {
    line[..memchr::memchr2(b'!', b';', line).unwrap_or(line.len())].trim_ascii()
}

#[cfg(test)]
mod tests {
    use super::modules_of;

    #[test]
    fn finds_module_statements() {
        for source in [
            "module geo\nend module geo\n",
            "\u{feff}MODULE Geo ! comment\r\n",
            "  module\tgeo; implicit none",
            "module &\n  ! comment\n  geo\n",
            "module g&\n  &eo\n",
            "c     module other\n      MODULE GEO\n",
            "      MODULEGEO\n",
            "      MODULE\n     1 GEO\n",
            &format!("{:72}GEO00010\n", "      MODULE GEO"),
        ] {
            assert_eq!(modules_of(source.as_bytes()), ["geo"], "{source:?}");
        }
    }

    #[test]
    fn passes_over_other_statements() {
        for source in [
            "module procedure p",
            "module procedure &\n p",
            "module subroutine s(x)",
            "module = 3",
            "modules",
            "      module_count = 3",
            "! module geo",
            "end module geo",
            "module",
        ] {
            assert!(modules_of(source.as_bytes()).is_empty(), "{source:?}");
        }
    }
}
