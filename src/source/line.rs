//! Tells what one physical line is, in either source form.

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
