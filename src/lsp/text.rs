//! Converts between the engine's lines and the protocol's positions.
//!
//! The engine counts from 1, and ends lines at line feeds. The protocol counts from 0, also ends
//! them at a lone carriage return, and counts columns in UTF-16.

use std::ops::RangeInclusive;

use gen_lsp_types::{Position, Range, TextEdit};
use similar::{Algorithm, DiffTag, capture_diff_slices};

pub struct Text {
    text: String,
    /// The offsets at which each side's lines start.
    engine_lines: Vec<usize>,
    client_lines: Vec<usize>,
}

impl Text {
    pub fn new(text: String) -> Self {
        let bytes = text.as_bytes();
        let starts = |ends: &mut dyn Iterator<Item = usize>| [0].into_iter().chain(ends.map(|end| end + 1)).collect();
        let engine_lines = starts(&mut memchr::memchr_iter(b'\n', bytes));
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
        let client_lines = starts(&mut ends.filter(|&end| !bytes[end..].starts_with(b"\r\n")));
        Self { text, engine_lines, client_lines }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The engine's lines that a range touches. A selection of whole lines ends on the next one.
    pub fn lines(&self, Range { start, end }: Range) -> RangeInclusive<usize> {
        let last = if end.character == 0 && end.line > start.line { end.line - 1 } else { end.line };
        let engine_line = |line: u32| {
            let offset = self.client_lines.get(line as usize).copied().unwrap_or(self.text.len());
            self.engine_lines.partition_point(|&start| start <= offset)
        };
        engine_line(start.line)..=engine_line(last)
    }

    /// The code on one of the engine's lines, without the blanks around it.
    pub fn code_on(&self, line: usize) -> Range {
        let start = self.start_of(line.saturating_sub(1));
        let text = self.text[start..self.start_of(line)].trim_end();
        self.range(start + text.len() - text.trim_start().len(), start + text.len())
    }

    /// Edits of whole lines that give `new`.
    pub fn edits_to(&self, new: &str) -> Vec<TextEdit> {
        let [old, new] = [&*self.text, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let differences = capture_diff_slices(Algorithm::Patience, &old, &new);
        let changes = differences.iter().map(|op| op.as_tag_tuple()).filter(|(tag, ..)| *tag != DiffTag::Equal);
        let edit = |(_, removed, added): (_, std::ops::Range<usize>, _)| TextEdit {
            range: self.range(self.start_of(removed.start), self.start_of(removed.end)),
            new_text: <[&str]>::concat(&new[added]),
        };
        changes.map(edit).collect()
    }

    fn start_of(&self, index: usize) -> usize {
        self.engine_lines.get(index).copied().unwrap_or(self.text.len())
    }

    fn range(&self, start: usize, end: usize) -> Range {
        let [start, end] = [start, end].map(|offset| {
            let line = self.client_lines.partition_point(|&start| start <= offset) - 1;
            let character = self.text[self.client_lines[line]..offset].encode_utf16().count();
            Position { line: line as u32, character: character as u32 }
        });
        Range { start, end }
    }
}

#[test]
fn edits_turn_the_old_text_into_the_new() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let pieces = ["a", "é", "😀", "\n", "\n", "\r\n", "\r"];
        let [old, new] =
            [(); 2].map(|()| (0..random.usize(..12)).map(|_| random.choice(pieces).unwrap()).collect::<String>());
        // Apply them as a client does, in UTF-16.
        let mut units: Vec<u16> = old.encode_utf16().collect();
        let ends_line = |&at: &usize| units[at] == 10 || (units[at] == 13 && units.get(at + 1) != Some(&10));
        let starts: Vec<_> = [0].into_iter().chain((0..units.len()).filter(ends_line).map(|at| at + 1)).collect();
        let offset = |position: Position| starts[position.line as usize] + position.character as usize;
        for edit in Text::new(old.clone()).edits_to(&new).iter().rev() {
            units.splice(offset(edit.range.start)..offset(edit.range.end), edit.new_text.encode_utf16());
        }
        assert_eq!(String::from_utf16(&units).unwrap(), new, "from {old:?}");
    }
}
