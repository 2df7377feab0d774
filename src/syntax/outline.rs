//! Nests statements into constructs, under every arm of the conditionals.

use std::ops::Range;

use super::head::{Construct, Head};
use crate::Refusal;
use crate::source::{Class, MAX_DEPTH, Statement};

#[derive(Clone, Copy)]
pub struct Nesting {
    /// With `module procedure` and labelled DO loops settled into other heads.
    pub head: Head,
    /// The construct that holds the statement. A construct holds its own end.
    pub parent: usize,
    /// The innermost scope that holds it, and the innermost unit that holds it or that it opens.
    pub scope: usize,
    pub unit: usize,
    /// The last statement of the construct that this one opens, or itself.
    pub last: usize,
    /// Its structure differs between the arms of a conditional.
    pub tangled: bool,
    /// For a program unit: a statement at which its nesting goes wrong.
    pub fault: Option<usize>,
}

pub struct Outline {
    pub places: Vec<Nesting>,
    /// The internal procedures of a main program that has no `program` statement.
    pub unnamed_main_contains: Range<usize>,
}

#[derive(Clone, Copy)]
struct Open {
    at: usize,
    construct: Construct,
    end_label: Option<u32>,
    /// The statement that began the conditional arm that it was opened in.
    arm_start: usize,
}

struct Builder {
    outline: Outline,
    stack: Vec<Open>,
    /// For each open conditional, where its current arm began and the stack before it.
    conditionals: Vec<(usize, Vec<Open>)>,
}

impl Outline {
    pub fn new(statements: &[Statement], heads: impl Iterator<Item = Head>) -> Result<Self, Refusal> {
        let places = heads.enumerate().map(|(at, head)| Nesting {
            head,
            parent: 0,
            scope: 0,
            unit: 0,
            last: at,
            tangled: false,
            fault: None,
        });
        let outline = Self { places: places.collect(), unnamed_main_contains: 0..0 };
        let mut builder = Builder { outline, stack: Vec::new(), conditionals: Vec::new() };
        builder.open(0, Construct::File, None);
        for (at, statement) in statements.iter().enumerate().skip(1) {
            builder.add(at, statement);
            if builder.stack.len() > MAX_DEPTH {
                let line = statement.lines.start + 1;
                return Err(Refusal(format!("constructs nest deeper than the limit of {MAX_DEPTH} at line {line}")));
            }
        }
        builder.abandon_above(0, statements.len() - 1);
        builder.outline.places[0].last = statements.len() - 1;
        let places = &mut builder.outline.places;
        for at in 1..places.len() {
            let (Nesting { head, parent, .. }, outer) = (places[at], places[places[at].parent]);
            places[at].scope =
                if matches!(outer.head, Head::Open(construct) if construct.is_scope()) { parent } else { outer.scope };
            places[at].unit =
                if matches!(head, Head::Open(construct) if construct.is_unit()) { at } else { outer.unit };
        }
        Ok(builder.outline)
    }
}

impl Builder {
    fn top(&self) -> Open {
        self.stack[self.stack.len() - 1]
    }

    fn arm_start(&self) -> usize {
        self.conditionals.last().map_or(0, |conditional| conditional.0)
    }

    fn add(&mut self, at: usize, statement: &Statement) {
        let top = self.top();
        self.outline.places[at].parent = top.at;
        match statement.class {
            Class::If => self.conditionals.push((at, self.stack.clone())),
            Class::Else { .. } => self.next_arm(at),
            Class::EndIf => drop(self.conditionals.pop()),
            _ => {}
        }
        let ends_labelled_loop = statement.label.is_some() && statement.label == top.end_label;
        match self.outline.places[at].head {
            Head::Open(construct) => self.open(at, construct, None),
            Head::LabelledDo(label) => self.open(at, Construct::Do, Some(label)),
            Head::ModuleProcedure if top.construct == Construct::Interface => {
                self.outline.places[at].head = Head::Specification
            }
            Head::ModuleProcedure => self.open(at, Construct::Procedure, None),
            Head::Branch => self.outline.places[top.at].tangled |= top.arm_start != self.arm_start(),
            Head::Contains if top.at == 0 => self.outline.unnamed_main_contains = at..usize::MAX,
            Head::End(construct) if !ends_labelled_loop => self.end(at, construct),
            _ => {}
        }
        while statement.label.is_some() && statement.label == self.top().end_label && self.top().at != at {
            self.close(at);
        }
    }

    fn open(&mut self, at: usize, construct: Construct, end_label: Option<u32>) {
        if construct.is_unit() && at > 0 {
            let holds_it = |open: &Open| match construct {
                Construct::Procedure => open.construct.is_unit() || open.construct == Construct::Interface,
                _ => open.construct == Construct::File,
            };
            self.abandon_above(self.stack.iter().rposition(holds_it).unwrap_or(0), at - 1);
            self.outline.places[at].parent = self.top().at;
        }
        self.outline.places[at].head = Head::Open(construct);
        self.stack.push(Open { at, construct, end_label, arm_start: self.arm_start() });
    }

    fn end(&mut self, at: usize, construct: Option<Construct>) {
        let ends = |open: &Open| construct.map_or(open.construct.is_unit(), |construct| open.construct == construct);
        match self.stack.iter().rposition(ends) {
            Some(depth) if depth > 0 && (depth + 1 == self.stack.len() || self.stack[depth].construct.is_unit()) => {
                self.abandon_above(depth, at - 1);
                self.outline.places[at].parent = self.top().at;
                self.close(at);
            }
            _ if construct.is_none_or(|construct| construct == Construct::Program) => {
                self.abandon_above(0, at - 1);
                self.outline.unnamed_main_contains.end = self.outline.unnamed_main_contains.end.min(at);
            }
            _ => self.fault(at),
        }
    }

    fn close(&mut self, at: usize) {
        let (top, arm_start) = (self.top(), self.arm_start());
        self.stack.pop();
        self.outline.places[top.at].last = at;
        for place in [top.at, at] {
            self.outline.places[place].tangled |= top.arm_start != arm_start;
        }
    }

    /// Closes the constructs above a depth, which lack their ends.
    fn abandon_above(&mut self, depth: usize, last: usize) {
        while self.stack.len() > depth + 1 {
            self.fault(self.top().at);
            self.close(last);
        }
    }

    fn fault(&mut self, at: usize) {
        let unit = self.stack.iter().rfind(|open| open.construct.is_unit()).map_or(0, |open| open.at);
        self.outline.places[unit].fault.get_or_insert(at);
    }

    /// Each arm starts from the nesting before the conditional; the last arm's nesting carries on after it.
    fn next_arm(&mut self, at: usize) {
        let Some((start, before)) = self.conditionals.last_mut() else { return };
        for open in self.stack.iter().filter(|open| open.at > *start) {
            self.outline.places[open.at].last = at - 1;
            self.outline.places[open.at].tangled = true;
            self.outline.places[at].tangled = true;
        }
        *start = at;
        self.stack.clone_from(before);
        self.outline.places[at].parent = self.top().at;
    }
}
