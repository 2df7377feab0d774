//! Lays new code out as physical lines.

use super::style::{Style, indent_of};
use crate::Form;
use crate::sema::Node;
use crate::source::Class;
use crate::source::words::{is_word_byte, split_word, unquoted};
use crate::syntax::{Head, head_of};

/// The least room that indentation leaves on a line.
const MIN_ROOM: usize = 40;

/// Lays out code that goes beside or in place of a statement, with the least nested line at its depth.
pub fn lay_out(code: &str, anchor: Node, style: &Style) -> Vec<String> {
    let mut depth = 0;
    let lines = code.lines().map(str::trim_ascii).filter(|line| !line.is_empty());
    let nested: Vec<(i32, &str)> = lines
        .map(|line| {
            let statement = split_label(line.strip_prefix("!$ ").unwrap_or(line)).1.to_ascii_lowercase();
            let (own, next) = match head_of(&statement) {
                Head::Open(_) | Head::LabelledDo(_) => (depth, depth + 1),
                Head::End(_) => (depth - 1, depth - 1),
                Head::Branch | Head::Contains => (depth - 1, depth),
                _ => (depth, depth),
            };
            depth = next;
            (own, line)
        })
        .collect();
    let least = nested.iter().map(|line| line.0).min().unwrap_or(0);
    let base = indent_of(code_near(anchor));
    let mut physical = Vec::new();
    for (depth, line) in nested {
        let mut indent = base.clone() + &style.indent_step.repeat((depth - least) as usize);
        indent.truncate(anchor.source().line_limit.saturating_sub(MIN_ROOM + 6));
        fold(line, &indent, anchor, style, &mut physical);
    }
    physical
}

/// The statement whose depth a directive or a preprocessor line shares.
fn code_near(anchor: Node) -> Node {
    let is_code = |node: &Node| node.class == Class::Code;
    let (after, before) = (
        anchor.span_of(anchor.id..anchor.at(0).last().id + 1).find(is_code),
        anchor.span_of(0..anchor.id).rfind(is_code),
    );
    let closes = anchor.text().lower().starts_with("end")
        || after.is_some_and(|node| matches!(node.head(), Head::End(_) | Head::Branch));
    if anchor.class != Class::Code && closes { before } else { after }.unwrap_or(anchor)
}

fn split_label(line: &str) -> (&str, &str) {
    let (word, rest) = split_word(line);
    if word.parse::<u32>().is_ok() { (word, rest) } else { ("", line) }
}

fn fold(line: &str, indent: &str, anchor: Node, style: &Style, physical: &mut Vec<String>) {
    let (form, limit) = (anchor.source().form, anchor.source().line_limit);
    let (sentinel, text) = match line.split_once(' ') {
        Some((sentinel @ ("!$omp" | "!dir$" | "!$"), text)) => (&sentinel[1..], text),
        _ if line.starts_with('#') || (line.starts_with('!') && form == Form::Fixed) => {
            return physical.push(line.to_owned());
        }
        _ if line.starts_with('!') => return physical.push(format!("{indent}{line}")),
        _ => ("", line),
    };
    let is_directive = sentinel.len() > 1;
    let (label, text) = if is_directive { ("", text) } else { split_label(text) };
    let text = style.cased(text, is_directive);
    let sentinel = match sentinel {
        "" => String::new(),
        _ => format!("{}{}", style.comment_mark, style.cased(sentinel, true)),
    };
    let (mut prefix, next_prefix, mark) = match form {
        Form::Fixed if is_directive => (format!("{sentinel} "), format!("{sentinel}&"), ""),
        Form::Fixed => (format!("{:6}{indent}", sentinel.clone() + label), format!("{sentinel:5}&"), ""),
        Form::Free => {
            let lead = if is_directive && style.flush_directives { "" } else { indent };
            let first = [&sentinel, label]
                .into_iter()
                .filter(|field| !field.is_empty())
                .map(|field| format!("{field} "))
                .collect::<String>();
            let hanging = if sentinel.is_empty() { &style.indent_step } else { &sentinel };
            (format!("{lead}{first}"), format!("{lead}{hanging}&"), "&")
        }
    };
    let mut rest = text.as_str();
    // Blanks outside literals are the places to break at.
    let mut blanks =
        unquoted(&text).filter(|&(at, byte)| byte == b' ' || (at > 0 && is_break(text.as_bytes(), at))).peekable();
    loop {
        let room = limit.saturating_sub(prefix.len()).max(8);
        if rest.chars().nth(room).is_none() {
            return physical.push(prefix + rest);
        }
        let done = text.len() - rest.len();
        let full = rest.char_indices().nth(room - 2 * mark.len()).map_or(rest.len(), |(at, _)| at);
        let (mut at_blank, mut at_token) = (None, None);
        while let Some((at, byte)) = blanks.next_if(|&(at, _)| at <= done + full) {
            *(if byte == b' ' { &mut at_blank } else { &mut at_token }) =
                Some(at.saturating_sub(done)).filter(|&cut| cut > 0);
        }
        let clean_cut = at_blank.filter(|&cut| cut > full / 2).or(at_token).or(at_blank);
        let cut = clean_cut.unwrap_or(full);
        let space = if clean_cut.is_some() && !mark.is_empty() { " " } else { "" };
        physical.push(format!("{prefix}{}{space}{mark}", &rest[..cut]));
        rest = &rest[cut..];
        prefix.clone_from(&next_prefix);
    }
}

/// Whether a token surely starts at an offset: a name or a number after a comma or an opening bracket.
fn is_break(text: &[u8], at: usize) -> bool {
    is_word_byte(text[at]) && matches!(text[at - 1], b',' | b'(' | b'*' | b'%')
}
