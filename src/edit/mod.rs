//! Changes to statements, and how they become text.
//!
//! Rules write new code as plain lower-case lines, with `!$omp`, `!dir$`, `!$`, `!` or `#` in front where
//! needed. Indentation, case, source form and folding are added here.

mod apply;
mod emit;
mod markers;
mod style;

use std::ops::Range;

use crate::message::{Proof, Reason, require};
use crate::sema::Node;
use crate::syntax::{Fragment, Stmt};

pub use apply::{Written, apply};
pub use markers::add_line_markers;
pub use style::Style;

#[derive(Clone, Debug)]
enum Change {
    Before(Piece),
    After(Piece),
    Replace(String),
    Erase,
    /// Replaces a part of the statement's text.
    Splice(Range<usize>, String),
}

#[derive(Clone, Debug)]
enum Piece {
    Code(String),
    /// Code at the depth of another statement.
    Aligned(String, usize),
    /// Physical lines of the file, copied as they are.
    Lines(Range<usize>),
}

/// Changes that land together or not at all. Insertions at one place keep the order in which they were made.
#[derive(Clone, Debug, Default)]
pub struct Fix {
    /// What was done, for the user; `None` for a step that only prepares the next.
    pub message: Option<Reason>,
    changes: Vec<(usize, Change)>,
    claims: Vec<Range<usize>>,
    shared: Vec<usize>,
}

impl Fix {
    pub fn new(message: impl Into<Reason>) -> Self {
        Self { message: Some(message.into()), ..Self::default() }
    }

    /// A step that keeps the meaning, and brings code into the form that a rule needs in the next round.
    pub fn preparation() -> Self {
        Self::default()
    }

    /// Keeps other fixes of this round away from statements that this one relies on but does not change.
    pub fn claim(&mut self, ids: Range<usize>) -> &mut Self {
        self.claims.push(ids);
        self
    }

    /// Lets other fixes of this round insert beside a statement that this one only inserts beside.
    pub fn share(&mut self, node: Node) -> &mut Self {
        self.shared.push(node.id);
        self
    }

    /// The statements that it changes or relies on.
    pub fn claims(&self) -> impl Iterator<Item = Range<usize>> {
        self.claims.iter().cloned().chain(self.changed().filter(|id| !self.shared.contains(id)).map(|id| id..id + 1))
    }

    pub fn changed(&self) -> impl Iterator<Item = usize> {
        self.changes.iter().map(|&(id, _)| id)
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    fn push(&mut self, node: Node, change: Change) -> &mut Self {
        self.changes.push((node.id, change));
        self
    }

    pub fn before(&mut self, node: Node, code: impl Into<String>) -> &mut Self {
        self.push(node, Change::Before(Piece::Code(code.into())))
    }

    pub fn after(&mut self, node: Node, code: impl Into<String>) -> &mut Self {
        self.push(node, Change::After(Piece::Code(code.into())))
    }

    /// Inserts code after one statement, indented like another.
    pub fn after_aligned(&mut self, node: Node, like: Node, code: impl Into<String>) -> &mut Self {
        self.push(node, Change::After(Piece::Aligned(code.into(), like.id)))
    }

    /// The same, but ahead of what earlier calls have put there, as the end of an inner construct must be.
    pub fn close(&mut self, node: Node, like: Node, code: impl Into<String>) -> &mut Self {
        let is_outer = |(id, change): &(usize, Change)| {
            *id == node.id && matches!(change, Change::After(Piece::Aligned(_, own)) if *own == like.id)
        };
        let place = self.changes.iter().position(is_outer).unwrap_or(self.changes.len());
        self.changes.insert(place, (node.id, Change::After(Piece::Aligned(code.into(), like.id))));
        self
    }

    /// Inserts a copy of the lines from `first` to `last`, which must share them with no other statement.
    pub fn copy_before(&mut self, node: Node, first: Node, last: Node) -> &mut Self {
        self.push(node, Change::Before(Piece::Lines(first.lines.start..last.lines.end)))
    }

    /// Inserts a copy of physical lines of the file.
    pub fn copy_lines_after(&mut self, node: Node, lines: Range<usize>) -> &mut Self {
        self.push(node, Change::After(Piece::Lines(lines)))
    }

    /// Puts a `!dir$` line before a statement. flang loses one that comes first in a BLOCK.
    pub fn directive_before(&mut self, node: Node, directive: &str) -> &mut Self {
        if node.starts_block() {
            self.before(node, "continue");
        }
        self.before(node, directive)
    }

    /// Comments and a `!$` sentinel stay. A label moves to a `continue` before the new code, so the
    /// statement must not end a labelled DO loop.
    pub fn replace(&mut self, node: Node, code: impl Into<String>) -> &mut Self {
        self.push(node, Change::Replace(code.into()))
    }

    /// Replaces what a statement does. A one-line IF becomes an IF construct around the new code.
    pub fn replace_action(&mut self, node: Node, code: impl AsRef<str>) -> Proof<&mut Self> {
        let ends_loop = node.parent().is_some_and(|parent| parent.last() == node);
        require!(!ends_loop, "line {} also ends a labelled DO loop", node.line());
        Ok(match node.syntax() {
            Stmt::If { condition, action: Some(_) } => {
                self.replace(node, format!("if ({condition}) then\n{}\nend if", code.as_ref()))
            }
            _ => self.replace(node, code.as_ref()),
        })
    }

    pub fn delete(&mut self, node: Node) -> &mut Self {
        self.replace(node, "")
    }

    pub fn delete_with_comments(&mut self, node: Node) -> &mut Self {
        self.push(node, Change::Erase)
    }

    /// Replaces a part of the statement's text, in place if the lines allow it.
    pub fn splice(&mut self, node: Node, part: Range<usize>, text: impl Into<String>) -> &mut Self {
        self.push(node, Change::Splice(part, text.into()))
    }

    /// Adds a clause at the end of a directive.
    pub fn add_clause(&mut self, directive: Node, clause: impl AsRef<str>) -> &mut Self {
        let end = directive.text().span().end;
        self.splice(directive, end..end, format!(" {}", clause.as_ref()).trim_end())
    }

    /// Removes some items of a list, with their separators. At least one must stay.
    pub fn remove_items(&mut self, node: Node, items: &[Fragment], goes: impl Fn(&Fragment) -> bool) -> &mut Self {
        let first_kept = items.iter().position(|item| !goes(item)).unwrap_or(0);
        if first_kept > 0 {
            self.splice(node, items[0].span().start..items[first_kept].span().start, "");
        }
        for pair in items[first_kept..].windows(2).filter(|pair| goes(&pair[1])) {
            self.splice(node, pair[0].span().end..pair[1].span().end, "");
        }
        self
    }
}

/// Applies replacements that do not overlap to a fragment of a statement. The ranges are the statement's.
pub fn spliced(text: &Fragment, replacements: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let mut replacements: Vec<_> = replacements.into_iter().collect();
    replacements.sort_by_key(|(part, _)| (part.start, part.end));
    let (mut result, mut done, start) = (String::new(), 0, text.span().start);
    for (part, new) in replacements {
        result.extend([&text.spelled()[done..part.start - start], &new]);
        done = part.end - start;
    }
    result + &text.spelled()[done..]
}
