//! Tells what one physical line is, in either source form.

use std::borrow::Cow;
use std::ops::Range;

use super::Class;
use crate::Form;

pub enum Line {
    Blank,
    /// With the offset of its text, after the comment character.
    Comment(usize),
    /// A cpp line or a fypp line.
    Preprocessor,
    Text(Text),
}

/// A line of a statement or a directive.
pub struct Text {
    pub class: Class,
    pub content: Range<usize>,
    pub needs_openmp: bool,
    /// Fixed form only: column 6 is marked.
    pub continues: bool,
    /// Fixed form only.
    pub label: Option<u32>,
}

const SENTINELS: [(&str, Class); 3] = [("$omp", Class::Omp), ("dir$", Class::Dir), ("$acc", Class::Acc)];

/// flang reads a no-break space, in UTF-8 or Latin-1, as a blank. Outside literals, each of its bytes in the text
/// becomes one, so that offsets stay. Also tells how many columns that adds. `quote` is open where the line starts.
pub fn with_plain_spaces(line: &str, form: Form, mut quote: Option<u8>) -> (Cow<'_, str>, usize) {
    if line.is_ascii() {
        return (line.into(), 0);
    }
    let (mut plain, mut rest, mut added) = (String::with_capacity(line.len()), line, 0);
    while let Some(first) = rest.chars().next() {
        let is_text = quote.is_none() && (form == Form::Free || plain.len() >= 6);
        let space = ["\u{c2}\u{a0}", "\u{a0}"].into_iter().find(|space| is_text && rest.starts_with(space));
        let length = space.map_or(first.len_utf8(), str::len);
        plain += if space.is_some() { &"    "[..length] } else { &rest[..length] };
        added += space.map_or(0, |_| length - 1);
        if matches!(first, '"' | '\'') && quote.is_none_or(|open| char::from(open) == first) {
            quote = quote.xor(Some(first as u8));
        }
        rest = &rest[length..];
    }
    (plain.into(), added)
}

pub fn classify(line: &str, form: Form, limit: usize) -> Line {
    let trimmed = line.trim_ascii_start();
    let indent = line.len() - trimmed.len();
    let marks_column_six = form == Form::Fixed && line.starts_with("     ") && indent == 5;
    match trimmed.as_bytes() {
        [] => Line::Blank,
        [b'#', ..] | [b'$' | b'@', b':', ..] if !marks_column_six => Line::Preprocessor,
        [b'!', ..] if form == Form::Fixed && indent > 0 && !marks_column_six => Line::Comment(indent + 1),
        _ if form == Form::Fixed => fixed(line, limit),
        [b'!', ..] => free_comment(line, indent + 1),
        _ => free(Class::Code, indent..line.len(), false),
    }
}

fn sentinel(comment: &[u8]) -> Option<Class> {
    let start = comment.get(..4)?;
    SENTINELS.iter().find(|(text, _)| start.eq_ignore_ascii_case(text.as_bytes())).map(|&(_, class)| class)
}

fn free(class: Class, content: Range<usize>, needs_openmp: bool) -> Line {
    Line::Text(Text { class, content, needs_openmp, continues: false, label: None })
}

fn free_comment(line: &str, start: usize) -> Line {
    let comment = &line.as_bytes()[start..];
    match (sentinel(comment), comment) {
        (Some(class), _) => free(class, start + 4..line.len(), false),
        (_, [b'$', b' ' | b'\t' | b'&', ..]) => free(Class::Code, start + 1..line.len(), true),
        _ => Line::Comment(start),
    }
}

fn fixed(line: &str, limit: usize) -> Line {
    let bytes = line.as_bytes();
    let is_label_field = |field: &[u8]| field.iter().take_while(|&&b| b != b'\t').all(|b| b" 0123456789".contains(b));
    let (class, label_start, needs_openmp) = match (bytes, sentinel(&bytes[1..])) {
        ([b'c' | b'C' | b'*' | b'!', ..], Some(class)) => (class, 5, false),
        ([b'c' | b'C' | b'*' | b'!', b'$', rest @ ..], _) if is_label_field(&rest[..rest.len().min(3)]) => {
            (Class::Code, 2, true)
        }
        ([b'c' | b'C' | b'*' | b'!' | b'd' | b'D', ..], _) => return Line::Comment(1),
        _ => (Class::Code, 0, false),
    };
    let column = |from: usize, count: usize| line[from..].char_indices().nth(count).map_or(line.len(), |c| from + c.0);
    // A tab in the first six columns moves to column 7, or to column 6 before a digit.
    let (label_end, start, continues) = match bytes.iter().take(6).position(|&byte| byte == b'\t') {
        Some(tab) => {
            let continues = matches!(bytes.get(tab + 1), Some(b'1'..=b'9'));
            (tab, tab + 1 + usize::from(continues), continues)
        }
        None => (column(0, 5), column(0, 6), !matches!(&line[column(0, 5)..column(0, 6)], "" | " " | "0")),
    };
    let content = start..column(start, limit.saturating_sub(6));
    let label = line.get(label_start..label_end).and_then(|field| field.replace(' ', "").parse().ok());
    if !continues && label.is_none() && line[content.clone()].trim_ascii().is_empty() {
        return Line::Blank;
    }
    Line::Text(Text { class, content, needs_openmp, continues, label })
}
