//! One file, read and nested, with its tables made on first use.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use super::table::Table;
use crate::Refusal;
use crate::omp::{Extent, bind_regions};
use crate::source::{Class, Reading, Source};
use crate::syntax::{Cache, Head, Outline, Parsed};

pub struct File {
    pub source: Source,
    pub(super) parsed: Vec<Arc<Parsed>>,
    pub(super) outline: Outline,
    pub(super) regions: Vec<Extent>,
    /// For each statement that opens a scope.
    pub(super) tables: Vec<OnceLock<Box<Table>>>,
    /// For each statement: it is known to call none of the user's code. Several rules ask.
    pub calls_nothing: Vec<AtomicBool>,
    /// For each statement: it is known to hold no defined operator or assignment.
    pub has_no_operations: Vec<AtomicBool>,
    pub device_procedures: OnceLock<Vec<usize>>,
    /// Its place in the index; unset for the file that is being rewritten.
    pub(super) slot: OnceLock<usize>,
    /// For each line, the line of the user's input that it stands for. Empty if this is that input.
    pub input_lines: Vec<usize>,
}

impl File {
    pub fn new(name: &str, text: String, reading: Reading, cache: &mut Cache) -> Result<Self, Refusal> {
        let source = Source::read(name, text, reading)?;
        let parsed: Vec<_> =
            source.statements.iter().map(|statement| cache.parsed(source.text_of(statement))).collect();
        let heads = source.statements.iter().zip(&parsed);
        let heads =
            heads.map(|(statement, parsed)| if statement.class == Class::Code { parsed.head } else { Head::Other });
        let outline = Outline::new(&source.statements, heads)?;
        let regions = bind_regions(&source, &outline, |at| &parsed[at].text);
        let tables = parsed.iter().map(|_| OnceLock::new()).collect();
        let [calls_nothing, has_no_operations] =
            [(); 2].map(|()| parsed.iter().map(|_| AtomicBool::new(false)).collect());
        Ok(Self {
            source,
            parsed,
            outline,
            regions,
            tables,
            calls_nothing,
            has_no_operations,
            device_procedures: OnceLock::new(),
            slot: OnceLock::new(),
            input_lines: Vec::new(),
        })
    }

    /// The input's line, counted from 1, for a line of this text, counted from 0.
    pub fn input_line(&self, line: usize) -> usize {
        self.input_lines.get(line).copied().unwrap_or(line) + 1
    }
}
