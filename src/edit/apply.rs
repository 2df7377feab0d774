//! Turns fixes into new text. Lines that no fix touches are copied byte for byte.

use std::collections::BTreeMap;
use std::ops::Range;

use itertools::Itertools;

use super::emit::lay_out;
use super::style::Style;
use super::{Change, Fix, Piece, spliced};
use crate::Form;
use crate::sema::{Node, Region};
use crate::source::Class;
use crate::syntax::{Construct, Head, head_of};

/// Whether a fix wrote a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Written {
    No,
    AsCopy,
    Anew,
}

#[derive(Default)]
pub struct Edited {
    pub text: String,
    /// For each line, the old line that it stands for.
    pub lines: Vec<(usize, Written)>,
}

pub fn apply<'f>(root: Node, fixes: impl Iterator<Item = &'f Fix>, style: &Style) -> Edited {
    let mut changes: BTreeMap<usize, Vec<&Change>> = BTreeMap::new();
    for (id, change) in fixes.flat_map(|fix| &fix.changes) {
        changes.entry(*id).or_default().push(change);
    }
    let source = root.source();
    let mut writer = Writer { root, style, edited: Edited::default(), starts_structured_block: false };
    writer.edited.text.push_str(&source.text[..source.line_start(0)]);
    let mut done = 0;
    for node in changes.keys().map(|&id| root.at(id)) {
        if node.lines.start < done {
            continue;
        }
        let group = line_group(node);
        let lines = root.at(group.start).lines.start..root.at(group.end - 1).lines.end;
        writer.copy(done..lines.start, Written::No);
        for member in root.span_of(group.clone()) {
            writer.statement(member, changes.get(&member.id).map_or(&[], Vec::as_slice), group.len() > 1);
        }
        done = lines.end;
        let next =
            root.span_of(group.end..root.last().id + 1).find(|next| matches!(next.class, Class::Code | Class::Omp));
        if let Some(next) = next.filter(|next| !changes.contains_key(&next.id))
            && std::mem::take(&mut writer.starts_structured_block)
            && next.opens(Construct::Block)
        {
            writer.code("continue", next);
        }
    }
    writer.copy(done..source.line_count(), Written::No);
    writer.edited
}

/// The statements that semicolons join to this one.
fn line_group(node: Node) -> Range<usize> {
    let joins_next = |id: usize| {
        let is_code =
            |id: usize| id <= node.at(0).last().id && node.at(id).class == Class::Code && !node.at(id).read_only;
        is_code(id) && is_code(id + 1) && node.at(id).lines.end > node.at(id + 1).lines.start
    };
    let start = (0..node.id).rev().take_while(|&id| joins_next(id)).last().unwrap_or(node.id);
    start..node.id + (node.id..).take_while(|&id| joins_next(id)).count() + 1
}

struct Writer<'a> {
    root: Node<'a>,
    style: &'a Style,
    edited: Edited,
    /// The next line would be the first of several under an OpenMP directive. A BLOCK there would end the construct.
    starts_structured_block: bool,
}

impl Writer<'_> {
    fn copy(&mut self, lines: Range<usize>, written: Written) {
        let source = self.root.source();
        self.edited.text.push_str(&source.text[source.line_start(lines.start)..source.line_start(lines.end)]);
        self.edited.lines.extend(lines.map(|line| (line, written)));
    }

    fn push_line(&mut self, line: &str, origin: usize) {
        if !self.edited.lines.is_empty() && !self.edited.text.ends_with('\n') {
            self.edited.text.push_str(self.style.line_end);
        }
        self.edited.text.extend([line, self.style.line_end]);
        self.edited.lines.push((origin, Written::Anew));
    }

    fn code(&mut self, code: &str, anchor: Node) {
        let first = code.lines().map(str::trim_ascii).find(|line| !line.is_empty() && !line.starts_with("! "));
        let needs_filler = first.is_some_and(|line| {
            std::mem::take(&mut self.starts_structured_block) && head_of(line) == Head::Open(Construct::Block)
        });
        for line in lay_out(&[if needs_filler { "continue\n" } else { "" }, code].concat(), anchor, self.style) {
            self.push_line(&line, anchor.lines.start);
        }
    }

    fn pieces<'p>(&mut self, pieces: impl Iterator<Item = &'p Piece>, anchor: Node) {
        let mut code = String::new();
        for piece in pieces {
            match piece {
                Piece::Code(more) => code.extend([more, "\n"]),
                Piece::Aligned(more, like) => {
                    self.code(&std::mem::take(&mut code), anchor);
                    self.code(more, anchor.at(*like));
                }
                Piece::Lines(lines) => {
                    self.code(&std::mem::take(&mut code), anchor);
                    self.copy(lines.clone(), Written::AsCopy);
                }
            }
        }
        self.code(&code, anchor);
    }

    fn statement(&mut self, node: Node, changes: &[&Change], shares_line: bool) {
        let previous = node.span_of(0..node.id).rfind(|previous| matches!(previous.class, Class::Code | Class::Omp));
        self.starts_structured_block |= previous.and_then(Node::region).is_some_and(|outer| {
            outer.do_loop.is_none() && outer.last > outer.at && node.region().and_then(Region::wrapper).is_none()
        });
        self.pieces(
            changes.iter().filter_map(|change| if let Change::Before(piece) = change { Some(piece) } else { None }),
            node,
        );
        let replacement =
            changes.iter().find_map(|change| if let Change::Replace(code) = change { Some(code) } else { None });
        let splices = changes.iter().filter_map(|change| {
            if let Change::Splice(part, text) = change { Some((part.clone(), text.clone())) } else { None }
        });
        let splices = merge_touching(splices.sorted_by_key(|splice| (splice.0.start, splice.0.end)));
        let label = node.label.map(|label| format!("{label} ")).unwrap_or_default();
        match replacement {
            _ if changes.iter().any(|change| matches!(change, Change::Erase)) => {}
            Some(code) if node.label.is_some() => self.regenerate(node, &format!("{label}continue\n{code}")),
            Some(code) => self.regenerate(node, code),
            None if !shares_line && splices.is_empty() => self.copy(node.lines.clone(), Written::No),
            None if !shares_line && self.splice_in_place(node, &splices).is_some() => {}
            None => {
                let sentinel = match node.class {
                    Class::Omp => "!$omp ",
                    Class::Dir => "!dir$ ",
                    _ => "",
                };
                self.regenerate(node, &format!("{sentinel}{label}{}", spliced(node.text(), splices)));
            }
        }
        self.starts_structured_block &= replacement.is_some();
        self.pieces(
            changes.iter().filter_map(|change| if let Change::After(piece) = change { Some(piece) } else { None }),
            node,
        );
    }

    /// Writes code in place of a statement, after the comments and line markers that were among its lines.
    fn regenerate(&mut self, node: Node, code: &str) {
        let source = node.source();
        let next = (node.id < self.root.last().id)
            .then(|| node.at(node.id + 1).span.start)
            .filter(|&start| start > node.span.start);
        let end = source.line_start(node.lines.end).min(next.unwrap_or(usize::MAX));
        let comments = source.comments_in(node.span.start..end).map(|comment| format!("!{comment}\n"));
        let guarded = code.lines().map(|line| {
            if node.needs_openmp && !line.starts_with('!') { format!("!$ {line}\n") } else { format!("{line}\n") }
        });
        self.code(&comments.chain(guarded).collect::<String>(), node);
        if let Some(marker) = node.lines.clone().rfind(|&line| source.is_marker(line)) {
            self.copy(marker..marker + 1, Written::No);
        }
    }

    /// Keeps the statement's own layout, if each part lies within one line and every line stays valid.
    fn splice_in_place(&mut self, node: Node, splices: &[(Range<usize>, String)]) -> Option<()> {
        let source = node.source();
        let mut lines: Vec<String> = node.lines.clone().map(|line| source.line(line).to_owned()).collect();
        for (part, text) in splices.iter().rev() {
            let found = source.locate(&node, part)?;
            let number = source.line_at(found.start);
            let (line, start) = (&mut lines[number - node.lines.start], source.line_start(number));
            let had_sequence_field = source.form == Form::Fixed && line.trim_ascii_end().len() > source.line_limit;
            line.replace_range(
                found.start - start..found.end - start,
                &self.style.cased(text, node.class != Class::Code),
            );
            let content = line.trim_ascii_start().get(if node.class == Class::Code { 0 } else { 5 }..)?;
            let fits = line.len() <= source.line_limit.max(source.line(number).len());
            let splits_literal = source.form == Form::Fixed && node.lines.len() > 1 && line.contains(['"', '\'']);
            if had_sequence_field
                || splits_literal
                || !fits
                || content.split('!').next()?.trim_matches([' ', '\t', '&']).is_empty()
            {
                return None;
            }
        }
        for (line, number) in lines.iter().zip(node.lines.clone()) {
            if line == source.line(number) {
                self.copy(number..number + 1, Written::No)
            } else {
                self.push_line(line, number)
            }
        }
        Some(())
    }
}

fn merge_touching(splices: impl Iterator<Item = (Range<usize>, String)>) -> Vec<(Range<usize>, String)> {
    let merged =
        splices.coalesce(|a, b| if a.0.end == b.0.start { Ok((a.0.start..b.0.end, a.1 + &b.1)) } else { Err((a, b)) });
    merged.collect()
}
