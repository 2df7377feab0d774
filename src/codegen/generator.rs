//! What all new code of one round has in common: who will read it, and which names are taken.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::sema::{Node, Spelling};
use crate::source::words::words;
use crate::{Choice, Kernel, Profile, Settings};

pub struct Generator<'a> {
    pub settings: &'a Settings,
    pub root: Node<'a>,
    kernels: &'a [Kernel],
    unit_state: RefCell<FxHashMap<(usize, TypeId), Rc<dyn Any>>>,
}

impl<'a> Generator<'a> {
    pub fn new(root: Node<'a>, settings: &'a Settings, kernels: &'a [Kernel]) -> Self {
        Self { settings, root, kernels, unit_state: RefCell::default() }
    }

    pub fn is_build(&self) -> bool {
        self.settings.profile == Profile::Build
    }

    pub fn spelling(&self) -> Spelling {
        if self.is_build() { Spelling::NamesOrValues } else { Spelling::NamesOnly }
    }

    /// What the user has decided for the kernel that holds a statement.
    pub fn choice(&self, node: Node) -> Choice {
        let before = self.kernels.partition_point(|kernel| *kernel.lines.start() <= node.input_line());
        let kernel = before
            .checked_sub(1)
            .map(|at| &self.kernels[at])
            .filter(|kernel| kernel.lines.contains(&node.input_line()));
        kernel
            .and_then(|kernel| self.settings.choices.get(&kernel.key))
            .copied()
            .unwrap_or(self.settings.default_choice)
    }

    /// A value that all the fixes of this round share in a unit.
    pub fn per_unit<T: 'static>(&self, unit: Node, start: impl FnOnce() -> T) -> Rc<T> {
        let key = (unit.id, TypeId::of::<T>());
        let known = self.unit_state.borrow().get(&key).and_then(|state| state.clone().downcast().ok());
        known.unwrap_or_else(|| {
            let state = Rc::new(start());
            self.unit_state.borrow_mut().insert(key, state.clone());
            state
        })
    }

    /// A prefix for the variables of a new BLOCK, with which they hide nothing that the given statements use.
    pub fn prefix(&self, ids: Range<usize>) -> String {
        let starts =
            |word: &str, prefix: &str| word.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
        let is_free = |prefix: &String| {
            let texts =
                self.root.span_of(ids.clone()).map(|node| node.text().lower()).filter(|text| text.contains(prefix));
            !texts
                .flat_map(words)
                .chain(self.root.source().macros.keys().map(String::as_str))
                .any(|word| starts(word, prefix))
        };
        let mut candidates = ["ol_".to_owned()].into_iter().chain((2..).map(|count| format!("ol{count}_")));
        candidates.find(is_free).unwrap_or_default()
    }

    /// A name for a construct or a procedure, which nothing in `unit` uses and no other fix has taken.
    pub fn unique_name(&self, base: &str, unit: Node) -> String {
        struct Names(RefCell<FxHashSet<String>>);
        let used = || unit.inside().flat_map(|node| words(node.text().lower())).map(str::to_owned).collect();
        let taken = self.per_unit(unit, || Names(RefCell::new(used())));
        let is_taken = |name: &str| !taken.0.borrow_mut().insert(name.to_owned());
        let base = base[..base.len().min(56)].to_ascii_lowercase();
        let is_macro = |name: &str| {
            [name, &name.to_ascii_uppercase()].iter().any(|name| self.root.source().macros.contains_key(*name))
        };
        let mut candidates = [base.clone()].into_iter().chain((2..).map(|count| format!("{base}_{count}")));
        candidates.find(|name| !is_macro(name) && !is_taken(name)).unwrap_or(base)
    }
}
