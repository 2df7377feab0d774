//! Fortran's syntax: what each statement is, and how statements nest.
//!
//! Nesting follows from leading keywords, which is cheap and survives bad statements. tree-sitter
//! parses a statement only when something asks for its parts, and each distinct text only once.

mod ast;
mod fragment;
mod head;
mod lower;
mod outline;
mod parse;
mod precedence;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

pub use ast::*;
pub use fragment::Fragment;
pub use head::{Construct, Head, construct_name, head_of};
pub use outline::Outline;
pub use parse::expression;

/// A statement's text, with its syntax.
pub struct Parsed {
    pub text: Fragment,
    pub head: Head,
    syntax: OnceLock<Stmt>,
}

impl Parsed {
    pub fn syntax(&self) -> &Stmt {
        self.syntax.get_or_init(|| parse::statement(&self.text, self.head))
    }
}

/// Keeps parsed statements for the next round of a rewrite, and for their twins in the file.
#[derive(Default)]
pub struct Cache(FxHashMap<Box<str>, Arc<Parsed>>);

impl Cache {
    pub fn parsed(&mut self, text: &str) -> Arc<Parsed> {
        if let Some(parsed) = self.0.get(text) {
            return parsed.clone();
        }
        let fragment = Fragment::new(text);
        let parsed = Arc::new(Parsed { head: head_of(fragment.lower()), text: fragment, syntax: OnceLock::new() });
        self.0.insert(text.into(), parsed.clone());
        parsed
    }
}
