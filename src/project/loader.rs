//! Gives the engine the modules and included files that the sources of one folder refer to.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use offlift::{Input, Loader};

use super::files;
use super::scan::{Depth, Place, Scans};

/// How flang starts a `.mod` file. Other compilers use the extension too.
const MOD_HEADER: &[u8] = b"\xEF\xBB\xBF!mod$";

pub struct FileLoader {
    folder: PathBuf,
    /// The `-I` folders, in order.
    search: Vec<PathBuf>,
    /// The files and folders that the user named.
    roots: Vec<PathBuf>,
    scans: Arc<Scans>,
    loaded: Mutex<BTreeSet<PathBuf>>,
}

impl FileLoader {
    pub fn new(folder: PathBuf, search: Vec<PathBuf>, roots: Vec<PathBuf>, scans: Arc<Scans>) -> Self {
        Self { folder, search, roots, scans, loaded: Mutex::default() }
    }

    /// The files that the engine has been given so far.
    pub fn loaded(&self) -> BTreeSet<PathBuf> {
        self.loaded.lock().expect("nothing panics under the lock").clone()
    }

    fn load(&self, path: &Path) -> Option<Input> {
        let bytes = fs::read(path).ok()?;
        self.loaded.lock().expect("nothing panics under the lock").insert(files::resolve(path));
        Some(Input { name: path.to_string_lossy().into_owned(), bytes })
    }

    /// The nearest sources that define a module: in this folder, else in the first `-I` folder that
    /// has any, else under the named paths. Only the last are searched in depth.
    fn definitions(&self, module: &str) -> Vec<PathBuf> {
        let defined_in = |place: Place| self.scans.definitions(&place, module);
        let mut flat = [&self.folder].into_iter().chain(&self.search).map(|dir| (files::resolve(dir), Depth::Flat));
        flat.find_map(|place| Some(defined_in(place)).filter(|found| !found.is_empty())).unwrap_or_else(|| {
            let anywhere = self.roots.iter().flat_map(|root| defined_in((root.clone(), Depth::Tree)));
            anywhere.max_set_by_key(|path| path.iter().zip(&self.folder).take_while(|(a, b)| a == b).count())
        })
    }
}

impl Loader for FileLoader {
    fn module_source(&self, name: &str) -> Option<Input> {
        let mut candidates = self.definitions(name).into_iter().sorted().filter_map(|path| self.load(&path));
        let first = candidates.next()?;
        candidates.all(|other| other.bytes == first.bytes).then_some(first)
    }

    fn module_file(&self, name: &str) -> Option<Input> {
        let folders = [Path::new(".")].into_iter().chain(self.search.iter().map(PathBuf::as_path));
        let path = folders.map(|folder| folder.join(format!("{name}.mod"))).find(|path| path.is_file())?;
        let modified = |path: &PathBuf| fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
        if self.definitions(name).iter().any(|source| modified(source) > modified(&path)) {
            return None;
        }
        self.load(&path).filter(|file| file.bytes.starts_with(MOD_HEADER))
    }

    fn include(&self, name: &str, from: &str) -> Option<Input> {
        let folders = Path::new(from).parent().into_iter().chain(self.search.iter().map(PathBuf::as_path));
        self.load(&folders.map(|folder| folder.join(name)).find(|path| path.is_file())?)
    }
}
