//! Cuts a file into logical statements, whatever its source form and preprocessor lines.
//!
//! Text is decoded as Latin-1, so every byte is one character and survives a round trip.

mod arms;
mod condition;
mod line;
mod preprocessor;
mod scan;
pub mod words;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

pub use arms::{Arm, Arms};
pub use preprocessor::{Macro, Macros};

use crate::{Form, Loader, Origin, Refusal};

/// The largest file that is read, in bytes.
pub const MAX_BYTES: usize = 256 << 20;
/// The deepest nesting of constructs, of conditionals, of includes and of an expression.
pub const MAX_DEPTH: usize = 200;

/// What kind of line a statement is written on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Code,
    Omp,
    /// `!dir$`
    Dir,
    /// `!$acc`
    Acc,
    /// A conditional whose outcome is not known, or a template loop, opens.
    If,
    /// Its next arm; `last` if that arm has no condition.
    Else {
        last: bool,
    },
    EndIf,
    /// Any other preprocessor line that puts no code in its place.
    Preprocessor,
    /// A template call, which can expand to anything.
    Template,
    MissingInclude,
}

/// One statement or directive, with its continuation lines joined.
#[derive(Clone, Debug)]
pub struct Statement {
    pub class: Class,
    /// In [`Source::joined`], without label, sentinel or comments.
    text: Range<usize>,
    /// In [`Source::pieces`].
    pieces: Range<usize>,
    /// In the file, from the first to the last character of `text`.
    pub span: Range<usize>,
    /// The physical lines, counted from 0.
    pub lines: Range<usize>,
    pub label: Option<u32>,
    pub arm: Arm,
    /// Written after the `!$` sentinel.
    pub needs_openmp: bool,
    /// A macro, a template or a conditional inside it hides what the compiler will see.
    pub hidden: bool,
    /// It comes from an included file, or a preprocessor line interrupts it.
    pub read_only: bool,
    /// Not between `! offlift: off` and `! offlift: on`.
    pub enabled: bool,
}

/// An `! offlift: ...` comment other than `off` and `on`.
#[derive(Clone, Debug)]
pub struct Control {
    /// The statement that it trails or precedes.
    pub statement: usize,
    /// In lower case.
    pub text: String,
}

/// A `# line "file"` marker.
struct Marker {
    at: usize,
    /// Empty for the file itself.
    file: Arc<str>,
    /// The number that it gives to the next line.
    line: usize,
}

/// How to read a file.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub form: Form,
    pub line_length: Option<usize>,
    pub macros: &'a BTreeMap<String, Option<String>>,
    /// Let the file's own `#define` lines select arms. A maintained file must stay right when they change.
    pub trust_defines: bool,
    pub loader: Option<&'a dyn Loader>,
}

impl Reading<'_> {
    fn limit(&self) -> usize {
        self.line_length.unwrap_or(match self.form {
            Form::Free => 132,
            Form::Fixed => 72,
        })
    }
}

pub struct Source {
    pub name: String,
    pub text: String,
    pub form: Form,
    pub line_limit: usize,
    /// The first is an empty one that stands for the whole file.
    pub statements: Vec<Statement>,
    pub arms: Arms,
    pub macros: Macros,
    /// In statement order.
    pub controls: Vec<Control>,
    /// Where each line starts, and then where the text ends.
    line_starts: Vec<usize>,
    joined: String,
    /// Offsets in `joined` with the offsets in `text` that they were copied from.
    pieces: Vec<(usize, usize)>,
    markers: Vec<Marker>,
    /// Comments that trail or interrupt a statement.
    comments: Vec<Range<usize>>,
}

impl Source {
    pub fn read(name: &str, text: String, reading: Reading) -> Result<Self, Refusal> {
        scan::scan(name, text, reading)
    }

    pub fn text_of(&self, statement: &Statement) -> &str {
        &self.joined[statement.text.clone()]
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len() - 1
    }

    /// Where a line starts, after any byte-order mark. One past the last line gives the end of the text.
    pub fn line_start(&self, line: usize) -> usize {
        self.line_starts[line]
    }

    /// A physical line, without its line end.
    pub fn line(&self, line: usize) -> &str {
        self.text[self.line_starts[line]..self.line_starts[line + 1]].trim_end_matches(['\n', '\r'])
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts[..self.line_count()].partition_point(|&start| start <= offset).saturating_sub(1)
    }

    /// Where a part of a statement's text is in the file, unless a continuation cuts it.
    pub fn locate(&self, statement: &Statement, part: &Range<usize>) -> Option<Range<usize>> {
        let pieces = &self.pieces[statement.pieces.clone()];
        let start = statement.text.start + part.start;
        let (joined, file) = pieces[pieces.partition_point(|piece| piece.0 <= start).checked_sub(1)?];
        let found = file + start - joined..file + start - joined + part.len();
        let same = self.text.get(found.clone())? == &self.text_of(statement)[part.clone()];
        (same && found.end <= statement.span.end).then_some(found)
    }

    /// The comments that start in a part of the file and belong to a statement's lines.
    pub fn comments_in(&self, part: Range<usize>) -> impl Iterator<Item = &str> {
        let first = self.comments.partition_point(|comment| comment.start < part.start);
        let inside = self.comments[first..].iter().take_while(move |comment| comment.start < part.end);
        inside.map(|comment| &self.text[comment.clone()])
    }

    /// Where the file's line markers place a line.
    pub fn origin(&self, line: usize) -> Option<Origin> {
        let marker = &self.markers[self.markers.partition_point(|marker| marker.at < line).checked_sub(1)?];
        let file = if marker.file.is_empty() {
            self.name.clone()
        } else {
            String::from_utf8_lossy(&encode(&marker.file)).into_owned()
        };
        Some(Origin { file, line: marker.line + (line - marker.at - 1) })
    }

    pub fn is_marker(&self, line: usize) -> bool {
        self.markers.binary_search_by_key(&line, |marker| marker.at).is_ok()
    }
}

/// The source form that compilers take from a file's extension.
pub fn form_of(name: &str) -> Form {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    match extension.as_deref() {
        Some("f" | "for" | "ftn" | "f77") => Form::Fixed,
        _ => Form::Free,
    }
}

pub fn decode(bytes: &[u8]) -> Result<String, Refusal> {
    if bytes.len() > MAX_BYTES {
        return Err(Refusal(format!("the file is larger than the limit of {} MiB", MAX_BYTES >> 20)));
    }
    if memchr::memchr(0, bytes).is_some() {
        return Err(Refusal("the file is binary or UTF-16, not Fortran text: it holds a NUL byte".into()));
    }
    Ok(encoding_rs::mem::decode_latin1(bytes).into_owned())
}

pub fn encode(text: &str) -> Vec<u8> {
    encoding_rs::mem::encode_latin1_lossy(text).into_owned()
}
