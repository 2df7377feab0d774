//! The habits of a file, which new code follows.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::Form;
use crate::sema::Node;
use crate::source::Class;
use crate::source::words::{top_level, word_spans, words};
use crate::syntax::{Construct, Head};

pub struct Style {
    pub(super) line_end: &'static str,
    pub(super) indent_step: String,
    /// Directives start in the first column, however deep the code is.
    pub(super) flush_directives: bool,
    /// The first character of a fixed-form sentinel.
    pub(super) comment_mark: char,
    upper_code: bool,
    upper_directives: bool,
    /// In a file with upper-case keywords, the names that are not in upper case.
    spellings: FxHashSet<String>,
}

impl Style {
    pub fn of(root: Node) -> Self {
        let source = root.source();
        let own = || root.inside().filter(|node| !node.read_only);
        let is_upper = |node: Node| node.text().spelled().starts_with(|first: char| first.is_ascii_uppercase());
        let mostly = |votes: &mut dyn Iterator<Item = bool>| votes.map(|yes| if yes { 1 } else { -1 }).sum::<i64>() > 0;
        let directives = || own().filter(|node| node.class == Class::Omp);
        let upper_code = mostly(&mut own().filter(|node| matches!(node.head(), Head::End(_))).map(is_upper));
        let upper_directives = mostly(&mut directives().map(is_upper));
        let steps = own()
            .filter(|node| node.opens(Construct::Do) || node.opens(Construct::If) || node.opens(Construct::Procedure))
            .filter_map(|node| {
                let inner = node.inside().find(|inner| inner.class == Class::Code)?;
                indent_of(inner).strip_prefix(&indent_of(node)).filter(|step| !step.is_empty()).map(str::to_owned)
            });
        let spelled = own()
            .filter(|node| node.class == Class::Code && (upper_code || upper_directives))
            .flat_map(|node| words(node.text().spelled()));
        let lower_names = spelled
            .chain(source.macros.keys().map(String::as_str))
            .filter(|word| word.bytes().any(|byte| byte.is_ascii_lowercase()));
        Self {
            line_end: if source.text.split('\n').next().is_some_and(|line| line.ends_with('\r')) {
                "\r\n"
            } else {
                "\n"
            },
            indent_step: steps
                .take(200)
                .counts()
                .into_iter()
                .max_by_key(|(step, count)| (*count, step.clone()))
                .map_or("  ".into(), |found| found.0),
            flush_directives: mostly(&mut directives().map(|node| source.line(node.lines.start).starts_with('!'))),
            comment_mark: directives()
                .find_map(|node| source.line(node.lines.start).chars().next())
                .filter(|_| source.form == Form::Fixed)
                .unwrap_or('!'),
            upper_code,
            upper_directives,
            spellings: lower_names.map(str::to_owned).collect(),
        }
    }

    /// Gives new text the file's case. Names that the file spells otherwise stay, as they may be macros.
    pub(super) fn cased(&self, text: &str, is_directive: bool) -> String {
        let mut cased = text.to_owned();
        if if is_directive { self.upper_directives } else { self.upper_code } {
            let is_keyword = |start: usize| is_directive && top_level(text).any(|(at, _)| at == start);
            for span in
                word_spans(text).filter(|span| !self.spellings.contains(&text[span.clone()]) || is_keyword(span.start))
            {
                cased[span].make_ascii_uppercase();
            }
        }
        cased
    }
}

/// The white space before a statement; in fixed form, from column 7.
pub(super) fn indent_of(node: Node) -> String {
    let source = node.source();
    let line = source.line(node.lines.start);
    let field = match source.form {
        Form::Free => line,
        Form::Fixed => line
            .char_indices()
            .take(6)
            .find(|&(at, c)| c == '\t' || at == 5)
            .map_or("", |(at, c)| &line[at + c.len_utf8()..]),
    };
    let is_labelled = node.label.is_some() && source.form == Form::Free;
    field
        .chars()
        .take_while(|c| matches!(c, ' ' | '\t') || (is_labelled && c.is_ascii_digit()))
        .map(|c| if c == '\t' { c } else { ' ' })
        .collect()
}
