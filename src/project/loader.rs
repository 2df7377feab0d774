//! Gives the engine the modules and included files that the sources of one folder refer to.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use offlift::{Input, Loader};

use super::scan::Scans;

/// How flang starts a `.mod` file. Other compilers use the extension too.
const MOD_HEADER: &[u8] = b"\xEF\xBB\xBF!mod$";

/// Where to look.
pub struct Places {
    pub folder: PathBuf,
    /// The `-I` folders, in order.
    pub search: Vec<PathBuf>,
    /// Whether a compiler is about to read the same `.mod` files, and to compile the run's sources.
    pub in_build: bool,
}

pub struct FileLoader {
    places: Places,
    scans: Arc<Scans>,
}

impl FileLoader {
    pub fn new(places: Places, scans: Arc<Scans>) -> Self {
        Self { places, scans }
    }

    fn load(&self, path: &Path) -> Option<Input> {
        let bytes = fs::read(path).ok()?;
        self.scans.note_loaded(path);
        Some(Input { name: path.to_string_lossy().into_owned(), bytes })
    }

    /// `first`, then the `-I` folders.
    fn folders<'a>(&'a self, first: &'a Path) -> impl Iterator<Item = &'a Path> {
        [first].into_iter().chain(self.places.search.iter().map(PathBuf::as_path))
    }

    /// The run's sources that define a module, and share the most folders with this one.
    fn in_run(&self, module: &str) -> Vec<PathBuf> {
        let found = self.scans.run.get().into_iter().flat_map(|scan| scan.definitions(module)).cloned();
        found.max_set_by_key(|path| path.iter().zip(&self.places.folder).take_while(|(a, b)| a == b).count())
    }

    /// The nearest sources that define a module: in this folder, else in the first `-I` folder that
    /// has any, else among the run's. In a build, the run's come first.
    fn definitions(&self, module: &str) -> Vec<PathBuf> {
        let compiled = self.places.in_build.then(|| self.in_run(module));
        let flat = |folder| self.scans.folder(folder).definitions(module).to_vec();
        let mut nearby = compiled.into_iter().chain(self.folders(&self.places.folder).map(flat));
        nearby.find(|found| !found.is_empty()).unwrap_or_else(|| self.in_run(module))
    }

    /// Whether a module may be compiled again before its `.mod` file is read. The file's age does not tell,
    /// since a change to anything that the module uses or includes changes it too.
    fn may_be_recompiled(&self, module: &str) -> bool {
        !(if self.places.in_build { self.in_run(module) } else { self.definitions(module) }).is_empty()
    }
}

impl Loader for FileLoader {
    fn module_source(&self, name: &str) -> Option<Input> {
        let mut candidates = self.definitions(name).into_iter().sorted().filter_map(|path| self.load(&path));
        let first = candidates.next()?;
        candidates.all(|other| other.bytes == first.bytes).then_some(first)
    }

    fn module_file(&self, name: &str) -> Option<Input> {
        let mut paths = self.folders(Path::new(".")).map(|folder| folder.join(format!("{name}.mod")));
        let path = paths.find(|path| path.is_file()).filter(|_| !self.may_be_recompiled(name))?;
        self.load(&path).filter(|file| file.bytes.starts_with(MOD_HEADER))
    }

    fn include(&self, name: &str, from: &str) -> Option<Input> {
        let folders = Path::new(from).parent().into_iter().chain(self.folders(Path::new(".")));
        self.load(&folders.map(|folder| folder.join(name)).find(|path| path.is_file())?)
    }
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;
    use crate::project::files;
    use crate::project::scan::Scan;

    /// Each file defines module `m`, or is its `.mod` file, and names itself.
    fn tree(names: &[&str]) -> TempDir {
        let root = TempDir::new().unwrap();
        for name in names {
            let start = if name.ends_with(".mod") { MOD_HEADER } else { b"" };
            files::write(&root.path().join(name), &[start, b"\nmodule m\n! ", name.as_bytes()].concat()).unwrap();
        }
        root
    }

    /// A loader for the folder `src/app`, with `-I include`.
    fn loader(root: &TempDir, run: &[&str], in_build: bool) -> FileLoader {
        let at = |name: &str| files::resolve(&root.path().join(name));
        let scans = Scans::default();
        scans.run.get_or_init(|| Scan::new(run.iter().map(|name| at(name)).collect()));
        FileLoader::new(Places { folder: at("src/app"), search: vec![at("include")], in_build }, scans.into())
    }

    fn name(input: Option<Input>) -> Option<String> {
        input.map(|input| String::from_utf8_lossy(&input.bytes).rsplit("! ").next().unwrap().to_owned())
    }

    #[test]
    fn the_nearest_source_wins() {
        let names = ["src/app/m.f90", "include/m.f", "src/lib/deep/m.F90", "other/m.f90"];
        for start in 0..names.len() {
            let found = loader(&tree(&names[start..]), &names[start..], false).module_source("m");
            assert_eq!(name(found).as_deref(), Some(names[start]));
        }
    }

    #[test]
    fn equally_near_sources_must_agree() {
        let names = ["src/a/m.f90", "src/b/m.f90"];
        let root = tree(&names);
        assert!(loader(&root, &names, false).module_source("m").is_none());
        fs::copy(root.path().join("src/a/m.f90"), root.path().join("src/b/m.f90")).unwrap();
        assert!(loader(&root, &names, false).module_source("m").is_some());
    }

    #[test]
    fn subfolders_are_not_searched() {
        let root = tree(&["src/app/sub/m.f90", "include/sub/m.f90"]);
        assert!(loader(&root, &[], false).module_source("m").is_none());
    }

    #[test]
    fn a_mod_file_counts_unless_it_may_be_stale() {
        let root = tree(&["src/app/m.f90", "new/m.f90", "include/m.mod"]);
        assert!(loader(&tree(&["include/m.mod"]), &[], false).module_file("m").is_some());
        assert!(loader(&root, &[], false).module_file("m").is_none());
        assert!(loader(&root, &[], true).module_file("m").is_some());
        let recompiled = loader(&root, &["new/m.f90"], true);
        assert!(recompiled.module_file("m").is_none());
        assert_eq!(name(recompiled.module_source("m")).unwrap(), "new/m.f90");
    }

    #[test]
    fn another_compilers_mod_file_is_not_read() {
        let root = tree(&[]);
        files::write(&root.path().join("include/m.mod"), b"\x1F\x8B").unwrap();
        assert!(loader(&root, &[], true).module_file("m").is_none());
    }

    #[test]
    fn includes_are_found_beside_their_file_first() {
        let root = tree(&["lib/a.inc", "include/a.inc", "include/b.inc"]);
        let (loader, from) = (loader(&root, &[], false), root.path().join("lib/x.f90"));
        let found = ["a.inc", "b.inc", "c.inc"].map(|file| name(loader.include(file, from.to_str().unwrap())));
        assert_eq!(found, [Some("lib/a.inc".into()), Some("include/b.inc".into()), None]);
        assert_eq!(loader.scans.loaded().len(), 2);
    }
}
