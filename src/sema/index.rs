//! Finds the modules of other files.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, OnceLock};

use elsa::sync::FrozenMap;

use super::{File, Node};
use crate::source::{self, Reading};
use crate::syntax::Cache;
use crate::{Form, Input, Loader, Profile, Settings};

/// Modules of other files, loaded on first use and shared between threads.
#[derive(Default)]
pub struct Index {
    loader: Option<Arc<dyn Loader>>,
    settings: Settings,
    sources: Files,
    compiled: Files,
}

type Files = FrozenMap<String, Box<OnceLock<Option<File>>>>;

static INTRINSIC_MODULES: LazyLock<File> = LazyLock::new(|| {
    let reading =
        Reading { form: Form::Free, line_length: None, macros: &BTreeMap::new(), trust_defines: false, loader: None };
    File::new("intrinsic modules", include_str!("intrinsic_modules.f90").into(), reading, &mut Cache::default())
        .expect("a small file")
});

impl Index {
    /// `settings` gives the macros under which the other files are read.
    pub fn new(loader: Arc<dyn Loader>, settings: &Settings) -> Self {
        Self { loader: Some(loader), settings: settings.clone(), ..Self::default() }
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
        let compiled = || self.load(&self.compiled, name, |loader| loader.module_file(name));
        Node::root(&INTRINSIC_MODULES, self).module_in_file(name).or_else(|| match self.settings.profile {
            Profile::Build => compiled().or_else(|| self.module_source(name)),
            Profile::Source => self.module_source(name).or_else(compiled),
        })
    }

    /// A module with the bodies of its procedures.
    pub(crate) fn module_source(&self, name: &str) -> Option<Node<'_>> {
        self.load(&self.sources, name, |loader| loader.module_source(name))
    }

    fn load<'a>(
        &'a self,
        files: &'a Files,
        name: &str,
        find: impl FnOnce(&dyn Loader) -> Option<Input>,
    ) -> Option<Node<'a>> {
        let slot = files.get(name).unwrap_or_else(|| files.insert(name.to_owned(), Box::default()));
        let file = slot.get_or_init(|| {
            let input = find(self.loader.as_deref()?)?;
            let reading = Reading { form: source::form_of(&input.name), ..self.reading(&input.name, &self.settings) };
            File::new(&input.name, source::decode(&input.bytes).ok()?, reading, &mut Cache::default()).ok()
        });
        Node::root(file.as_ref()?, self).module_in_file(name)
    }
}
