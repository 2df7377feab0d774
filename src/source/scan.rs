//! Joins physical lines into statements.

use std::ops::Range;

use super::line::{self, Line, Text};
use super::preprocessor::{Effect, Preprocessor};
use super::words::split_word;
use super::{Class, Control, MAX_BYTES, Marker, Reading, Source, Statement, decode};
use crate::{Form, Refusal};

const BYTE_ORDER_MARK: &str = "\u{ef}\u{bb}\u{bf}";
/// Headers whose names all start with a reserved prefix.
const LIBRARY_HEADERS: [&str; 3] = ["mpif.h", "omp_lib.h", "openacc_lib.h"];

pub fn scan(name: &str, text: String, reading: Reading) -> Result<Source, Refusal> {
    let source = Source {
        name: name.to_owned(),
        text: String::new(),
        form: reading.form,
        line_limit: reading.limit(),
        statements: Vec::new(),
        arms: Default::default(),
        macros: Default::default(),
        controls: Vec::new(),
        line_starts: line_starts(&text),
        joined: String::with_capacity(text.len()),
        pieces: Vec::new(),
        markers: Vec::new(),
        comments: Vec::new(),
    };
    let mut scanner = Scanner {
        source,
        reading,
        preprocessor: Preprocessor::new(&reading),
        pending: None,
        after_pending: Vec::new(),
        includes: Vec::new(),
        included_bytes: 0,
        enabled: true,
    };
    scanner.push_mark(Class::Preprocessor, 0..0, 0..0);
    scanner.scan_file(name, &text, &scanner.source.line_starts.clone())?;
    let Scanner { source, preprocessor, .. } = scanner;
    Ok(Source { text, arms: preprocessor.arms, macros: preprocessor.macros, ..source })
}

fn line_starts(text: &str) -> Vec<usize> {
    let first = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let later = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1).filter(|&start| start < text.len());
    [first].into_iter().chain(later).chain([text.len()]).collect()
}

/// A statement that may go on in the next line.
struct Pending {
    statement: Statement,
    quote: Option<u8>,
    /// Free form: its last line ended in `&`.
    continued: bool,
    /// Blanks stood before the last line's end.
    spaced: bool,
}

/// A file being included, with the place of the `include` in the main file.
struct Include {
    name: String,
    span: Range<usize>,
    lines: Range<usize>,
}

struct Scanner<'a> {
    source: Source,
    reading: Reading<'a>,
    preprocessor: Preprocessor,
    pending: Option<Pending>,
    /// Preprocessor lines since the pending statement's last line.
    after_pending: Vec<Statement>,
    includes: Vec<Include>,
    included_bytes: usize,
    enabled: bool,
}

impl Scanner<'_> {
    fn scan_file(&mut self, name: &str, text: &str, starts: &[usize]) -> Result<(), Refusal> {
        let line_at = |number: usize| text[starts[number]..starts[number + 1]].trim_end_matches(['\n', '\r']);
        let count = starts.len() - 1;
        let mut next = 0;
        while next < count {
            let (number, line, start) = (next, line_at(next), starts[next]);
            next += 1;
            let quote = self.pending.as_ref().and_then(|pending| pending.quote);
            let (line, added_columns) = line::with_plain_spaces(line, self.reading.form, quote);
            let line = &*line;
            match line::classify(line, self.reading.form, self.source.line_limit.saturating_add(added_columns)) {
                Line::Preprocessor => {
                    let is_template = line.trim_ascii_start().get(1..2) == Some(":");
                    while next < count
                        && line_at(next - 1).trim_ascii_end().ends_with(if is_template { '&' } else { '\\' })
                    {
                        next += 1;
                    }
                    let span = start..starts[next - 1] + line_at(next - 1).len();
                    self.preprocessor_line(name, &text[span.clone()], span, number..next)?;
                }
                _ if !self.preprocessor.is_live() => {}
                Line::Blank => {}
                Line::Comment(at) => self.comment(&line[at..], start + at, false),
                Line::Text(_) if !self.is_continued() && line.trim_ascii_start().starts_with("/*") => {
                    while next < count && !line_at(next - 1).contains("*/") {
                        next += 1;
                    }
                }
                Line::Text(fields) => match included_name(&line[fields.content.clone()]) {
                    Some(file) if !self.is_continued() && !fields.continues => {
                        self.include(file, name, start..start + line.len(), number..next)?;
                    }
                    _ => self.text_line(line, start, number, &fields),
                },
            }
        }
        self.finish();
        Ok(())
    }

    fn is_continued(&self) -> bool {
        self.pending.as_ref().is_some_and(|pending| pending.continued)
    }

    fn preprocessor_line(
        &mut self,
        file: &str,
        text: &str,
        span: Range<usize>,
        lines: Range<usize>,
    ) -> Result<(), Refusal> {
        match self.preprocessor.follow(text.trim_ascii_start())? {
            Effect::Statement(Class::Template) if !self.is_continued() => {
                self.finish();
                let mut statement = self.statement(Class::Template, span, lines);
                self.source.joined.push_str(&text.replace(['"', '\'', '\n', '\r'], " "));
                statement.text.end = self.source.joined.len();
                self.source.statements.push(statement);
            }
            Effect::Statement(class) => self.push_mark(class, span, lines),
            Effect::Include(_) if self.is_continued() => self.push_mark(Class::MissingInclude, span, lines),
            Effect::Include(name) => self.include(&name, file, span, lines)?,
            Effect::Marker(line, name) if self.includes.is_empty() => {
                let previous = self
                    .source
                    .markers
                    .last()
                    .map(|marker| &marker.file)
                    .filter(|file| name.is_empty() || ***file == *name);
                let file = previous.cloned().unwrap_or_else(|| name.into());
                self.source.markers.push(Marker { at: lines.start, file, line });
            }
            Effect::Marker(..) | Effect::None => {}
        }
        Ok(())
    }

    fn include(&mut self, name: &str, from: &str, span: Range<usize>, lines: Range<usize>) -> Result<(), Refusal> {
        self.finish();
        if LIBRARY_HEADERS.iter().any(|header| header.eq_ignore_ascii_case(name)) {
            self.push_mark(Class::Preprocessor, span, lines);
            return Ok(());
        }
        let input = self.reading.loader.and_then(|loader| loader.include(name, from));
        let input = input.filter(|input| self.includes.iter().all(|open| open.name != input.name));
        let Some((name, text)) = input.and_then(|input| Some((input.name, decode(&input.bytes).ok()?))) else {
            self.push_mark(Class::MissingInclude, span, lines);
            return Ok(());
        };
        self.included_bytes += text.len().max(4096);
        if self.includes.len() >= super::MAX_DEPTH || self.included_bytes > MAX_BYTES {
            return Err(Refusal("its includes pass the limit on size or nesting".into()));
        }
        self.push_mark(Class::Preprocessor, span.clone(), lines.clone());
        self.includes.push(Include { name: name.clone(), span, lines });
        self.scan_file(&name, &text, &line_starts(&text))?;
        self.includes.pop();
        Ok(())
    }

    fn statement(&self, class: Class, span: Range<usize>, lines: Range<usize>) -> Statement {
        let (text, pieces) = (self.source.joined.len(), self.source.pieces.len());
        let (span, lines) = self.includes.first().map_or((span, lines), |at| (at.span.clone(), at.lines.clone()));
        Statement {
            class,
            text: text..text,
            pieces: pieces..pieces,
            span,
            lines,
            label: None,
            arm: self.preprocessor.arm,
            needs_openmp: false,
            hidden: matches!(class, Class::Template | Class::MissingInclude),
            read_only: !self.includes.is_empty(),
            enabled: self.enabled,
        }
    }

    /// Adds a statement that has no text.
    fn push_mark(&mut self, class: Class, span: Range<usize>, lines: Range<usize>) {
        let mark = self.statement(class, span, lines);
        if self.pending.is_some() { &mut self.after_pending } else { &mut self.source.statements }.push(mark);
    }

    fn comment(&mut self, text: &str, start: usize, trails: bool) {
        if self.pending.is_some() && self.includes.is_empty() {
            self.source.comments.push(start..start + text.len());
        }
        let (word, rest) = split_word(text.trim_ascii_start());
        let Some(request) = rest.strip_prefix(':').filter(|_| word.eq_ignore_ascii_case("offlift")) else { return };
        let text = request.trim_ascii().to_ascii_lowercase();
        match split_word(&text).0 {
            word @ ("off" | "on") => self.enabled = word == "on",
            _ => {
                let passed = if trails || self.is_continued() {
                    0
                } else {
                    usize::from(self.pending.is_some()) + self.after_pending.len()
                };
                self.source.controls.push(Control { statement: self.source.statements.len() + passed, text });
            }
        }
    }

    fn text_line(&mut self, line: &str, start: usize, number: usize, fields: &Text) {
        let free = self.reading.form == Form::Free;
        let mut at = fields.content.start;
        let content = &line[fields.content.clone()];
        match &mut self.pending {
            // To a statement, a directive between its lines is a comment.
            Some(pending)
                if pending.continued && pending.statement.class == Class::Code && fields.class != Class::Code =>
            {
                return;
            }
            Some(pending) if pending.statement.class == fields.class && (pending.continued || fields.continues) => {
                let statement = &mut pending.statement;
                statement.read_only |= !self.after_pending.is_empty();
                statement.hidden |= fields.needs_openmp != statement.needs_openmp
                    || self.after_pending.iter().any(|mark| mark.class != Class::Preprocessor);
                match content.trim_ascii_start().strip_prefix('&').filter(|_| free) {
                    Some(rest) => at = fields.content.end - rest.len(),
                    None => pending.spaced |= free && pending.quote.is_none(),
                }
            }
            _ => {
                self.finish();
                self.begin(fields, fields.label, start + at, number);
            }
        }
        loop {
            let (stop, ending) = self.take_piece(&line[..fields.content.end], at, start, number);
            match ending {
                Some(b';') => {
                    self.finish();
                    self.begin(fields, None, start + stop + 1, number);
                    at = stop + 1;
                }
                Some(_) => return self.comment(&line[stop + 1..], start + stop + 1, true),
                None => return,
            }
        }
    }

    fn begin(&mut self, fields: &Text, label: Option<u32>, offset: usize, number: usize) {
        let statement = self.statement(fields.class, offset..offset, number..number + 1);
        let statement = Statement { label, needs_openmp: fields.needs_openmp, ..statement };
        self.pending = Some(Pending { statement, quote: None, continued: false, spaced: false });
    }

    /// Adds the text from `from` to the pending statement, and tells which `;` or `!` ended it, and where.
    fn take_piece(&mut self, line: &str, from: usize, line_start: usize, number: usize) -> (usize, Option<u8>) {
        let Some(pending) = &mut self.pending else { return (line.len(), None) };
        let (free, statement) = (self.reading.form == Form::Free, &mut pending.statement);
        let began_quoted = pending.quote.is_some();
        let found = line.as_bytes()[from..].iter().position(|&byte| {
            match (pending.quote, byte) {
                (None, b'!') => return true,
                (None, b';') => return statement.class == Class::Code,
                (None, b'"' | b'\'') => pending.quote = Some(byte),
                (Some(quote), _) if quote == byte => pending.quote = None,
                _ => {}
            }
            false
        });
        let stop = found.map_or(line.len(), |length| from + length);
        let ending = line.as_bytes().get(stop).copied();
        let whole = &line[from..stop];
        if whole.trim_ascii().is_empty() && pending.continued && ending == Some(b'!') {
            return (stop, ending);
        }
        let before_mark = whole.trim_ascii_end().strip_suffix('&').filter(|_| free);
        pending.continued = before_mark.is_some();
        let raw = before_mark.unwrap_or(whole);
        let is_first = self.source.joined.len() == statement.text.start;
        let mut piece = if began_quoted { raw } else { raw.trim_ascii_start() };
        if is_first && free && statement.class == Class::Code {
            let (word, rest) = split_word(piece);
            if let Ok(label) = word.parse() {
                (statement.label, piece) = (Some(label), rest);
            }
        }
        let offset = line_start + from + raw.len() - piece.len();
        pending.spaced |= piece.len() < raw.len();
        let trimmed = if pending.quote.is_some() { piece } else { piece.trim_ascii_end() };
        if !trimmed.is_empty() {
            if pending.spaced && !is_first {
                self.source.joined.push(' ');
            }
            self.source.pieces.push((self.source.joined.len(), offset));
            self.source.joined.push_str(trimmed);
            pending.spaced = trimmed.len() < piece.len();
            // Fixed form pads a short line with blanks, which are part of an open literal.
            statement.read_only |= !free && pending.quote.is_some() && line.chars().count() < self.source.line_limit;
        }
        if self.includes.is_empty() {
            if !trimmed.is_empty() {
                statement.span = if is_first { offset } else { statement.span.start }..offset + trimmed.len();
            }
            statement.lines.end = number + 1;
        }
        (stop, ending)
    }

    fn finish(&mut self) {
        if let Some(Pending { mut statement, continued, .. }) = self.pending.take() {
            statement.text.end = self.source.joined.len();
            statement.pieces.end = self.source.pieces.len();
            statement.hidden |= continued || self.preprocessor.hides(self.source.text_of(&statement));
            if !statement.text.is_empty() {
                self.source.statements.push(statement);
            }
        }
        self.source.statements.append(&mut self.after_pending);
    }
}

/// The file that a Fortran `include` line names.
fn included_name(content: &str) -> Option<&str> {
    let (word, rest) = split_word(content.trim_ascii_start());
    (word.eq_ignore_ascii_case("include") && rest.starts_with(['"', '\''])).then(|| rest.split(['"', '\'']).nth(1))?
}
