//! Finds the modules of other files.

use std::sync::{Arc, OnceLock};

use elsa::sync::{FrozenMap, FrozenVec};

use super::file::{Contents, File};
use super::node::Node;
use crate::source::{self, Reading};
use crate::syntax::Cache;
use crate::{Input, Loader, Profile, Settings};

/// Modules of other files, loaded on first use and shared between threads.
#[derive(Default)]
pub struct Index {
    loader: Option<Arc<dyn Loader>>,
    settings: Settings,
    /// By file name. Indexes that find different modules can still share them.
    contents: Arc<Once<Arc<Contents>>>,
    files: FrozenVec<Box<File>>,
    /// Where each module's file is in `files`.
    sources: Slots,
    compiled: Slots,
}

/// What is sought once for each name, and may not be found.
type Once<T> = FrozenMap<String, Box<OnceLock<Option<T>>>>;
type Slots = Once<usize>;

const INTRINSIC_MODULES: [&str; 2] = ["iso_fortran_env", "iso_c_binding"];

impl Index {
    /// `settings` gives the macros under which the other files are read.
    pub fn new(loader: Arc<dyn Loader>, settings: &Settings) -> Self {
        Self { loader: Some(loader), settings: settings.clone(), ..Self::default() }
    }

    /// An index that finds modules with another loader, and reads no file that this one has read.
    /// The loaders must find the same includes.
    pub fn with_loader(&self, loader: Arc<dyn Loader>) -> Self {
        Self { contents: self.contents.clone(), ..Self::new(loader, &self.settings) }
    }

    pub(crate) fn reading<'a>(&'a self, name: &str, settings: &'a Settings) -> Reading<'a> {
        Reading {
            form: settings.form.unwrap_or_else(|| source::form_of(name)),
            line_length: settings.line_length,
            macros: &settings.macros,
            trust_defines: settings.profile == Profile::Build,
            loader: self.loader.as_deref(),
        }
    }

    /// A module's declarations. During a build its `.mod` file is exact; at other times it may be stale.
    pub(crate) fn module(&self, name: &str) -> Option<Node<'_>> {
        let compiled = || self.load(&self.compiled, name, || self.loader.as_ref()?.module_file(name));
        match self.settings.profile {
            _ if INTRINSIC_MODULES.contains(&name) => self.load(&self.compiled, name, || {
                Some(Input {
                    name: "intrinsic modules.f90".into(),
                    bytes: include_bytes!("intrinsic_modules.f90").into(),
                })
            }),
            Profile::Build => compiled().or_else(|| self.module_source(name)),
            Profile::Source => self.module_source(name).or_else(compiled),
        }
    }

    /// A module with the bodies of its procedures.
    pub(crate) fn module_source(&self, name: &str) -> Option<Node<'_>> {
        self.load(&self.sources, name, || self.loader.as_ref()?.module_source(name))
    }

    pub(super) fn root(&self, slot: usize) -> Option<Node<'_>> {
        Some(Node::root(self.files.get(slot)?, self))
    }

    fn contents(&self, input: &Input) -> Option<Arc<Contents>> {
        let read = || {
            let reading = Reading { form: source::form_of(&input.name), ..self.reading(&input.name, &self.settings) };
            Contents::read(&input.name, source::decode(&input.bytes).ok()?, reading, &mut Cache::default())
                .ok()
                .map(Arc::new)
        };
        self.contents.insert_with(input.name.clone(), Box::default).get_or_init(read).clone()
    }

    fn load(&self, slots: &Slots, name: &str, find: impl FnOnce() -> Option<Input>) -> Option<Node<'_>> {
        let slot = slots.get(name).unwrap_or_else(|| slots.insert(name.to_owned(), Box::default()));
        let slot = slot.get_or_init(|| {
            let slot = self.files.push_get_index(Box::new(File::new(self.contents(&find()?)?)));
            self.files.get(slot)?.slot.set(slot).ok().map(|()| slot)
        });
        self.root((*slot)?)?.module_in_file(name)
    }
}
