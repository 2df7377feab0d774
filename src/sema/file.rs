//! One file, read and nested, with its tables made on first use.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::facts::Facts;
use super::table::Table;
use crate::omp::{Extent, bind_regions};
use crate::source::{Class, Reading, Source};
use crate::syntax::{Cache, Head, Outline, Parsed};
use crate::{Origin, Refusal};

/// What a file says by itself, whichever modules its `use` statements find.
pub struct Contents {
    pub source: Source,
    pub(super) parsed: Vec<Arc<Parsed>>,
    pub(super) outline: Outline,
    pub(super) regions: Vec<Extent>,
    /// For each statement that opens a scope.
    pub(super) tables: Vec<OnceLock<Box<Table>>>,
}

impl Contents {
    pub fn read(name: &str, text: String, reading: Reading, cache: &mut Cache) -> Result<Self, Refusal> {
        let source = Source::read(name, text, reading)?;
        let parsed: Vec<_> =
            source.statements.iter().map(|statement| cache.parsed(source.text_of(statement))).collect();
        let heads = source.statements.iter().zip(&parsed);
        let heads =
            heads.map(|(statement, parsed)| if statement.class == Class::Code { parsed.head } else { Head::Other });
        let outline = Outline::new(&source.statements, heads)?;
        let regions = bind_regions(&source, &outline, |at| &parsed[at].text);
        let tables = parsed.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { source, parsed, outline, regions, tables })
    }
}

/// A file's contents, with what they mean among the modules of one index.
pub struct File {
    contents: Arc<Contents>,
    facts: OnceLock<Box<[Facts]>>,
    /// Its place in the index; unset for the file that is being rewritten.
    pub(super) slot: OnceLock<usize>,
    /// `None` if this is the user's input.
    ancestry: Option<Ancestry>,
}

/// Where a rewritten text came from.
struct Ancestry {
    input: Arc<Contents>,
    /// For each line, the line of the input that it stands for. Both count from 0.
    lines: Vec<usize>,
}

impl Deref for File {
    type Target = Contents;

    fn deref(&self) -> &Contents {
        &self.contents
    }
}

impl File {
    pub fn new(contents: Arc<Contents>) -> Self {
        Self { contents, facts: OnceLock::new(), slot: OnceLock::new(), ancestry: None }
    }

    /// This file after an edit. `old_lines` gives, for each new line, the one of this file that it stands for.
    pub fn edited(&self, contents: Contents, old_lines: impl Iterator<Item = usize>) -> Self {
        let lines = old_lines.map(|line| self.input_line(line) - 1).collect();
        Self { ancestry: Some(Ancestry { input: self.input().clone(), lines }), ..Self::new(contents.into()) }
    }

    fn input(&self) -> &Arc<Contents> {
        self.ancestry.as_ref().map_or(&self.contents, |ancestry| &ancestry.input)
    }

    /// The input's line, counted from 1, for a line of this text, counted from 0.
    pub fn input_line(&self, line: usize) -> usize {
        self.ancestry.as_ref().and_then(|ancestry| ancestry.lines.get(line)).unwrap_or(&line) + 1
    }

    /// Where the user wrote a line of this text, counted from 0.
    pub fn origin(&self, line: usize) -> Origin {
        let (source, line) = (&self.input().source, self.input_line(line));
        source.origin(line - 1).unwrap_or_else(|| Origin { file: source.name.clone(), line })
    }

    pub(super) fn facts(&self, id: usize) -> &Facts {
        &self.facts.get_or_init(|| self.parsed.iter().map(|_| Facts::default()).collect())[id]
    }

    /// Unlike [`Self::facts`], it costs no memory for a module that a search only passes through.
    pub(super) fn known_facts(&self, id: usize) -> Option<&Facts> {
        self.facts.get().map(|facts| &facts[id])
    }
}
