//! Puts `! offlift: ...` comments back into preprocessed text, from which flang strips them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::listing::{self, Line};

/// The comments are read from `source` and from every file that `statements` come from. Each
/// gets a line of its own, before the statement that it stands beside or else the next of its file.
pub fn restore(statements: Vec<Line>, source: &[u8], name: &[u8]) -> Vec<Line> {
    static COMMENT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?i-u)(?:^[c*]|!)\s*(offlift\s*:[^'"]*)$"#).expect("the pattern is valid"));
    let places: BTreeSet<_> = statements.iter().map(|line| (line.file.clone(), line.number)).collect();
    let files: BTreeSet<_> = places.iter().map(|(file, _)| file).collect();
    let texts = files.into_iter().filter_map(|file| Some((fs::read(OsStr::from_bytes(file)).ok()?, &**file)));
    let written = texts.chain([(source.to_vec(), name)]).filter(|(text, _)| mentions_offlift(text));
    let written: BTreeSet<_> = written.flat_map(|(text, name)| listing::lines(&text, name)).collect();

    let (mut before, mut after) = (BTreeMap::new(), BTreeMap::new());
    for line in written {
        let Some(parts) = COMMENT.captures(line.text.trim_ascii_end()) else { continue };
        let alone = line.text[..parts.get_match().start()].trim_ascii().is_empty();
        let place = (line.file.clone(), line.number);
        let next = places.range(&place..).next().filter(|(file, _)| *file == line.file);
        let previous = places.range(..=&place).next_back().filter(|(file, _)| *file == line.file);
        let (side, statement) = match (next, previous) {
            (Some(next), _) if alone => (&mut before, next),
            (_, Some(previous)) => (if alone { &mut after } else { &mut before }, previous),
            _ => continue,
        };
        let comment = Line { text: [b"! ", &parts[1]].concat(), ..line };
        side.entry(statement).or_insert_with(BTreeSet::new).insert(comment);
    }

    let mut restored = Vec::new();
    for line in statements {
        let place = (line.file.clone(), line.number);
        let [before, after] = [&before, &after].map(|side| side.get(&place).into_iter().flatten());
        restored.extend(before.cloned().chain([line]).chain(after.cloned()));
    }
    restored
}

fn mentions_offlift(text: &[u8]) -> bool {
    text.windows(7).any(|word| word.eq_ignore_ascii_case(b"offlift"))
}
