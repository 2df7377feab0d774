//! Response files (`@FILE`), as LLVM's tools read them.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

/// Ends a cycle of files, which the compiler then reports.
const MAX_NESTING: usize = 16;

/// Replaces each `@FILE` by the file's words. One that cannot be read stays, as in the compiler.
pub fn expand(words: &[OsString]) -> Vec<OsString> {
    let mut expanded = Vec::new();
    expand_into(&mut expanded, words, &mut Vec::new());
    expanded
}

fn expand_into(expanded: &mut Vec<OsString>, words: &[OsString], open: &mut Vec<OsString>) {
    for word in words {
        let path = word.as_bytes().strip_prefix(b"@").filter(|_| open.len() < MAX_NESTING && !open.contains(word));
        match path.and_then(|path| fs::read(OsStr::from_bytes(path)).ok()) {
            Some(text) => {
                open.push(word.clone());
                expand_into(expanded, &split(text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(&text)), open);
                open.pop();
            }
            None => expanded.push(word.clone()),
        }
    }
}

/// Unlike a shell's syntax, this has no comments, and a backslash escapes within either quote.
fn split(text: &[u8]) -> Vec<OsString> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().push(bytes.next().unwrap_or(byte)),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            b' ' | b'\t' | b'\r' | b'\n' if quote.is_none() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}

#[test]
fn splits_at_blanks_outside_quotes() {
    let text = b"-c\t'a b.f90'\r\n-DS=\"it's\" c\\ d '\\'' #e\n";
    assert_eq!(split(text), ["-c", "a b.f90", "-DS=it's", "c d", "'", "#e"]);
}
