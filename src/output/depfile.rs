//! Dependency files, in the subset of Make's syntax that Ninja and CMake also read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// Renders pairs of a target and a file that it needs.
pub fn render(pairs: Vec<(PathBuf, PathBuf)>) -> Vec<u8> {
    let mut rules = BTreeMap::<_, BTreeSet<_>>::new();
    for (target, needed) in &pairs {
        rules.entry(escape(target)).or_default().insert(escape(needed));
    }
    let mut text = Vec::new();
    for (target, needed) in &rules {
        text.extend([target.as_slice(), b":"].concat());
        text.extend(needed.iter().flat_map(|path| [b" \\\n  ", path.as_slice()].concat()));
        text.push(b'\n');
    }
    // As with a compiler's -MP, an empty rule lets Make carry on after a file is deleted.
    for needed in rules.values().flatten().collect::<BTreeSet<_>>() {
        text.extend([needed.as_slice(), b":\n"].concat());
    }
    text
}

pub fn escape(path: &Path) -> Vec<u8> {
    let mut escaped = Vec::new();
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            b' ' | b'#' | b':' => escaped.push(b'\\'),
            b'$' => escaped.push(b'$'),
            _ => {}
        }
        escaped.push(byte);
    }
    escaped
}
