//! A piece of a statement's text.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::source::words::{split_word, top_level};

/// Cheap to clone. Displays as the user spelled it.
#[derive(Clone)]
pub struct Fragment {
    /// The statement as spelled, and then again in lower case.
    text: Arc<str>,
    start: u32,
    end: u32,
}

impl Fragment {
    pub fn new(text: &str) -> Self {
        let mut both = text.repeat(2);
        both[text.len()..].make_ascii_lowercase();
        Self { text: both.into(), start: 0, end: text.len() as u32 }
    }

    /// Where it is in its statement's text.
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Whether both are pieces of one statement.
    pub fn shares_statement(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.text, &other.text)
    }

    pub fn spelled(&self) -> &str {
        &self.text[self.span()]
    }

    pub fn lower(&self) -> &str {
        &self.text[self.text.len() / 2..][self.span()]
    }

    /// In lower case and without blanks, to compare two pieces of code.
    pub fn compact(&self) -> String {
        self.lower().replace([' ', '\t'], "")
    }

    /// The lower-case name that it starts with, as `a` in `a(1:n)%b`.
    pub fn base_name(&self) -> &str {
        split_word(self.lower()).0
    }

    /// The same, as a piece of the statement.
    pub fn base(&self) -> Self {
        self.part(0..self.base_name().len())
    }

    /// A part, by offsets within this fragment, without surrounding blanks.
    pub fn part(&self, part: Range<usize>) -> Self {
        let text = &self.spelled()[part.clone()];
        let start = self.start + (part.end - text.trim_ascii_start().len()) as u32;
        Self { text: self.text.clone(), start, end: start + text.trim_ascii().len() as u32 }
    }

    /// From its start to the end of a later piece of the statement.
    pub fn up_to(&self, last: &Self) -> Self {
        Self { end: last.end, ..self.clone() }
    }

    /// The part that follows an offset.
    pub fn after(&self, offset: usize) -> Self {
        self.part(offset..self.span().len())
    }

    /// The non-empty parts between separators that are outside brackets and literals.
    pub fn split(&self, separator: u8) -> Vec<Self> {
        let cuts = top_level(self.lower()).filter(|&(_, byte)| byte == separator).map(|(at, _)| at);
        let mut start = 0;
        let parts = cuts.chain([self.span().len()]).map(|end| self.part(std::mem::replace(&mut start, end + 1)..end));
        parts.filter(|part| part.start < part.end).collect()
    }
}

impl fmt::Display for Fragment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spelled())
    }
}

impl fmt::Debug for Fragment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spelled().fmt(f)
    }
}
