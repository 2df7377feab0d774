//! Lexical helpers for a statement's text, for use before or without a parse.

use std::ops::Range;

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// Splits off the name or number at the start of the text; the rest has no leading blanks.
pub fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

/// The bytes outside character literals, with their offsets.
pub fn unquoted(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut quote = None;
    text.bytes().enumerate().filter(move |&(_, byte)| {
        let outside = quote.is_none();
        if quote == Some(byte) {
            quote = None;
        } else if outside && matches!(byte, b'"' | b'\'') {
            quote = Some(byte);
        }
        outside && quote.is_none()
    })
}

/// The bytes outside literals and brackets, and the outermost brackets themselves.
pub fn top_level(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut depth = 0usize;
    unquoted(text).filter(move |&(_, byte)| {
        depth = depth.saturating_sub(usize::from(matches!(byte, b')' | b']')));
        let outermost = depth == 0;
        depth += usize::from(matches!(byte, b'(' | b'['));
        outermost
    })
}

/// For text that starts with a bracket, the length up to and including its partner.
pub fn group_len(text: &str) -> Option<usize> {
    text.starts_with(['(', '[']).then(|| top_level(text).nth(1).map(|(at, _)| at + 1))?
}

/// What follows the bracketed group at the start of the text, without leading blanks.
pub fn after_group(text: &str) -> Option<&str> {
    Some(text[group_len(text)?..].trim_ascii_start())
}

/// Where the names outside literals are. The kind in `1.0_wp` is a name, the exponent in `1d0` is not.
pub fn word_spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        while let Some(&byte) = bytes.get(at) {
            let start = at;
            let run = |belongs: &dyn Fn(u8) -> bool| bytes[start + 1..].iter().take_while(|&&b| belongs(b)).count();
            at += 1;
            match byte {
                b'"' | b'\'' => at += run(&|next| next != byte) + 1,
                b'0'..=b'9' => {
                    at += run(&|next| next.is_ascii_alphanumeric());
                    at += usize::from(bytes.get(at) == Some(&b'_'));
                }
                b'_' if start > 0 && bytes[start - 1] == b'.' => {}
                _ if is_word_byte(byte) => {
                    at += run(&is_word_byte);
                    return Some(start..at);
                }
                _ => {}
            }
        }
        None
    })
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    word_spans(text).map(|span| &text[span])
}

/// Where the names are that stand for themselves: not components, and not the letters of `.and.` or `.true.`.
pub fn name_spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let stands_alone = |span: &Range<usize>| {
        let before = text[..span.start].trim_ascii_end();
        let dotted = before.ends_with('.') && text[span.end..].starts_with('.') && is_dotted_word(&text[span.clone()]);
        !before.ends_with('%') && !dotted
    };
    word_spans(text).filter(stands_alone)
}

pub fn names(text: &str) -> impl Iterator<Item = &str> {
    name_spans(text).map(|span| &text[span])
}

fn is_dotted_word(word: &str) -> bool {
    const DOTTED: [&str; 13] = ["and", "or", "not", "eqv", "neqv", "eq", "ne", "lt", "le", "gt", "ge", "true", "false"];
    DOTTED.iter().any(|dotted| dotted.eq_ignore_ascii_case(word))
}

/// Whether lower-case text holds the name.
pub fn mentions(text: &str, name: &str) -> bool {
    text.contains(name) && names(text).any(|word| word == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_skip_literals_components_and_operators() {
        let found: Vec<_> = names("a%b = 1.0_wp*1d0 + f('c d', x).and.y.or..true.").collect();
        assert_eq!(found, ["a", "wp", "f", "x", "y"]);
    }

    #[test]
    fn groups_end_at_their_own_bracket() {
        assert_eq!(after_group("(a(1), ')') then"), Some("then"));
        assert_eq!(after_group("(a"), None);
    }
}
