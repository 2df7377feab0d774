//! A statement in its file: the handle from which everything else is reached.

use std::ops::{Deref, Range};
use std::sync::Arc;

use super::file::File;
use super::index::Index;
use crate::Origin;
use crate::message::{Proof, Reason, reason, require};
use crate::source::{Class, Source, Statement, words};
use crate::syntax::{Construct, Fragment, Head, Parsed, Stmt, construct_name};

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub file: &'a File,
    pub index: &'a Index,
    /// Statements are numbered in order.
    pub id: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.file, other.file)
    }
}

impl Deref for Node<'_> {
    type Target = Statement;

    fn deref(&self) -> &Statement {
        &self.file.source.statements[self.id]
    }
}

impl<'a> Node<'a> {
    /// The node that holds the whole file.
    pub fn root(file: &'a File, index: &'a Index) -> Self {
        Self { file, index, id: 0 }
    }

    /// Another statement of the same file.
    pub fn at(self, id: usize) -> Self {
        Self { id, ..self }
    }

    pub fn key(self) -> NodeKey {
        (std::ptr::from_ref(self.file).addr(), self.id)
    }

    pub fn span_of(self, ids: Range<usize>) -> impl DoubleEndedIterator<Item = Self> + Clone {
        ids.map(move |id| self.at(id))
    }

    pub fn source(self) -> &'a Source {
        &self.file.source
    }

    pub fn text(self) -> &'a Fragment {
        &self.file.parsed[self.id].text
    }

    pub fn parsed(self) -> &'a Arc<Parsed> {
        &self.file.parsed[self.id]
    }

    pub fn head(self) -> Head {
        self.file.outline.places[self.id].head
    }

    pub fn syntax(self) -> &'a Stmt {
        match self.class {
            _ if self.hidden => &Stmt::Opaque,
            Class::Code => self.file.parsed[self.id].syntax(),
            _ => &Stmt::Plain,
        }
    }

    /// The text of what a one-line IF does, or else of the statement itself.
    pub fn action_text(self) -> &'a Fragment {
        match self.syntax() {
            Stmt::If { action: Some(action), .. } => &action.text,
            _ => self.text(),
        }
    }

    /// Whether the statements from this one on are the given lines of code, whatever their blanks and case.
    pub fn starts(self, code: &str) -> bool {
        let statements = self.span_of(self.id..self.at(0).last().id + 1);
        let mut statements = statements.filter(|node| matches!(node.class, Class::Code | Class::Omp));
        code.lines().all(|line| {
            let line = ["!$omp ", "!$ "].iter().find_map(|sentinel| line.strip_prefix(sentinel)).unwrap_or(line);
            statements.next().is_some_and(|node| node.text().compact() == Fragment::new(line).compact())
        })
    }

    /// Whether the statements up to this one are the given lines of code.
    pub fn ends(self, code: &str) -> bool {
        (self.id + 1).checked_sub(code.lines().count()).is_some_and(|first| self.at(first).starts(code))
    }

    /// Whether a semicolon or an include puts another statement on one of its lines.
    pub fn shares_a_line(self) -> bool {
        let statements = &self.source().statements;
        statements[self.id - 1].lines.end > self.lines.start
            || statements.get(self.id + 1).is_some_and(|next| next.lines.start < self.lines.end)
    }

    /// The place to name in a message.
    pub fn line(self) -> Origin {
        self.file.origin(self.lines.start)
    }

    /// The same with its file, for a statement that may be in another.
    pub fn line_and_file(self) -> Reason {
        let place = self.line();
        reason!("line {} of {}", place, place.file)
    }

    /// Its first line in the text that the engine was given, counted from 1.
    pub fn input_line(self) -> usize {
        self.file.input_line(self.lines.start)
    }

    pub fn first_word(self) -> &'a str {
        words::split_word(construct_name(self.text().lower()).1).0
    }

    /// The name before the colon in `rows: do ...`, as spelled.
    pub fn construct_name(self) -> Option<&'a str> {
        construct_name(self.text().spelled()).0.filter(|_| self.class == Class::Code)
    }

    /// Whether the text holds a lower-case name, whatever that means there.
    pub fn mentions(self, name: &str) -> bool {
        words::mentions(self.text().lower(), name)
    }

    pub fn opens(self, construct: Construct) -> bool {
        self.head() == Head::Open(construct)
    }

    /// The construct that holds this statement. A construct holds its own end, but not its opening.
    pub fn parent(self) -> Option<Self> {
        (self.id > 0).then(|| self.at(self.file.outline.places[self.id].parent))
    }

    /// From the innermost construct outwards.
    pub fn ancestors(self) -> impl Iterator<Item = Self> + Clone {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// The last statement of the construct that this one opens, or itself.
    pub fn last(self) -> Self {
        self.at(self.file.outline.places[self.id].last)
    }

    /// Every statement in the construct, at any depth, up to and including its end.
    pub fn inside(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        self.span_of(self.id + 1..self.last().id + 1)
    }

    /// The statements in a range that no other one there holds.
    pub fn outermost(self, ids: Range<usize>) -> impl Iterator<Item = Self> + Clone {
        let next = move |node: &Self| Some(node.last().id + 1).filter(|&id| id < ids.end).map(|id| node.at(id));
        std::iter::successors((ids.start < ids.end).then(|| self.at(ids.start)), next)
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.outermost(self.id + 1..self.last().id + 1)
    }

    /// The innermost procedure, program or module that holds this statement or is opened by it.
    pub fn unit(self) -> Self {
        self.at(self.file.outline.places[self.id].unit)
    }

    /// A unit's own statements, without its header and the procedures that it contains.
    pub fn own_statements(self) -> impl Iterator<Item = Self> {
        let is_own = |child: &Self| child.unit() != *child && !child.opens(Construct::Interface);
        self.children().filter(is_own).flat_map(|child| [child].into_iter().chain(child.inside()))
    }

    /// The name of the unit, interface or type that this statement opens.
    pub fn unit_name(self) -> Option<Fragment> {
        let (text, head) = (self.text(), self.head());
        let mut outer_words = words::word_spans(text.lower())
            .filter(|span| words::top_level(text.lower()).any(|(at, _)| at == span.start))
            .map(|span| text.part(span));
        match head {
            Head::Open(Construct::Procedure) => {
                outer_words.find(|word| matches!(word.lower(), "subroutine" | "function" | "procedure"))?;
                outer_words.next()
            }
            Head::Open(Construct::Interface) if self.first_word() == "abstract" || text.lower().ends_with(')') => None,
            Head::Open(Construct::Program | Construct::Module | Construct::Interface | Construct::Type) => {
                outer_words.skip(1).last()
            }
            _ => None,
        }
    }

    /// The `!dir$` lines just before this statement.
    pub fn compiler_directives(self) -> impl Iterator<Item = Self> {
        let leading = self.span_of(0..self.id).rev().take_while(|node| !matches!(node.class, Class::Code | Class::Omp));
        leading.filter(|node| node.class == Class::Dir)
    }

    /// Whether only directives and preprocessor lines stand between a BLOCK statement and this one.
    pub fn starts_block(self) -> bool {
        let previous = self.span_of(0..self.id).rfind(|previous| previous.class == Class::Code);
        previous.is_some_and(|previous| previous.opens(Construct::Block))
    }

    /// Whether `other`, in the same file, is compiled whenever this statement is.
    pub fn implies(self, other: Self) -> bool {
        self.source().arms.implies(self.arm, other.arm)
    }

    /// Whether each of the two statements is compiled exactly when the other is.
    pub fn is_compiled_with(self, other: Self) -> bool {
        self.implies(other) && other.implies(self)
    }

    /// Whether a WHERE or FORALL construct holds this statement directly.
    pub fn is_masked(self) -> bool {
        self.parent().is_some_and(|parent| parent.opens(Construct::Where) || parent.opens(Construct::Forall))
    }

    /// Checks that a named BLOCK beside this statement would occur once in its unit.
    pub fn require_unrepeated(self) -> Proof<()> {
        require!(
            !self.source().arms.repeats(self.arm, self.unit().arm),
            "a template loop would repeat the name of a new BLOCK"
        );
        Ok(())
    }

    /// Whether it opens a construct that only the end of its unit closes.
    pub fn lacks_its_end(self) -> bool {
        let Head::Open(construct) = self.head() else { return false };
        let last = self.last();
        last.label.is_none()
            && !(last.parent() == Some(self)
                && matches!(last.head(), Head::End(end) if end.is_none_or(|end| end == construct)))
    }

    /// Checks that the unit around this statement nests properly.
    pub fn require_sound_unit(self) -> Proof<()> {
        let (unit, places) = (self.unit(), &self.file.outline.places);
        if let Some(at) = places[unit.id].fault {
            return Err(reason!("the procedure does not parse: line {} has no matching statement", self.at(at).line()));
        }
        require!(!places[unit.id].tangled, "the procedure's header differs between preprocessor arms");
        Ok(())
    }

    /// Checks that a range of statements has the same nesting under every preprocessor arm.
    pub fn require_nested(self, ids: Range<usize>) -> Proof<()> {
        for node in self.span_of(ids) {
            let tangled = self.file.outline.places[node.id].tangled;
            require!(!tangled, "the nesting at line {} differs between preprocessor arms", node.line());
        }
        Ok(())
    }

    /// Checks that every statement in a range is understood, under every preprocessor arm.
    pub fn require_understood(self, ids: Range<usize>) -> Proof<()> {
        self.require_nested(ids.clone())?;
        for node in self.span_of(ids) {
            require!(!node.hidden, "a macro, a template or a conditional hides part of line {}", node.line());
            let is_harmless =
                node.head() == Head::Specification || node.head() == Head::Branch && node.first_word() != "else";
            require!(is_harmless || !matches!(node.syntax(), Stmt::Opaque), "line {} does not parse", node.line());
        }
        Ok(())
    }
}

/// Tells a statement from those of every other file that is loaded.
pub type NodeKey = (usize, usize);
