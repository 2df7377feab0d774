//! The declarations and statements that take the place of one statement.

use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;

use super::section::Section;
use crate::Defect;
use crate::analysis::{Bound, Dependence, Place, may_read};
use crate::codegen::code::{Declarations, Frame};
use crate::codegen::generator::Generator;
use crate::message::{Proof, require};
use crate::sema::{Node, Spelling, Type, means_the_same};
use crate::source::words::word_spans;
use crate::syntax::{Category, Expr, ExprKind, argument};

/// The intrinsics that new code may call.
const INTRINSICS: [&str; 18] = [
    "abs",
    "allocated",
    "conjg",
    "huge",
    "iand",
    "ieor",
    "int",
    "ior",
    "kind",
    "lbound",
    "loc",
    "max",
    "min",
    "modulo",
    "sign",
    "size",
    "sqrt",
    "storage_size",
];

#[derive(Clone)]
pub struct Scalariser<'a> {
    pub at: Node<'a>,
    pub spelling: Spelling,
    pub has_dynamic_stack: bool,
    /// The statements in which the new names must hide nothing.
    ids: Range<usize>,
    prefix: String,
    names: usize,
    pub declarations: Declarations,
    pub lines: Vec<String>,
    /// The ends of the constructs that hold temporaries.
    ends: Vec<String>,
    /// The loop indices and scalar temporaries so far, in order.
    scalars: Vec<String>,
    /// What the statement assigns to. Whatever reads it must be evaluated in time.
    pub written: Vec<Place<'a>>,
    pub reads: Vec<Read<'a>>,
    /// A call stands between two uses of the subscripts that are being read.
    pub subscripts_may_change: bool,
    /// Extents of run-time size, each with a constant that it cannot exceed.
    pub limits: Vec<(Bound, Bound)>,
    pub has_run_time_size: bool,
}

#[derive(Clone)]
pub enum Read<'a> {
    Element(Place<'a>, Rc<Section<'a>>),
    /// Any part of what the statement writes.
    Anything,
}

/// A loop over one dimension.
#[derive(Clone)]
pub struct ElementLoop {
    pub index: String,
    pub first: Bound,
    pub last: Bound,
}

impl ElementLoop {
    /// The number of earlier iterations.
    pub fn position(&self) -> Bound {
        Bound::term(self.index.clone(), None) - &self.first
    }

    pub fn header(&self) -> String {
        format!("do {} = {}, {}", self.index, self.first, self.last)
    }

    pub fn reversed_header(&self) -> String {
        format!("do {} = {}, {}, -1", self.index, self.last, self.first)
    }
}

pub fn positions(loops: &[ElementLoop]) -> Vec<Bound> {
    loops.iter().map(ElementLoop::position).collect()
}

/// The number of elements, if it is a constant.
pub fn constant_size(shape: &[Bound]) -> Option<i64> {
    shape.iter().try_fold(1i64, |size, extent| size.checked_mul(extent.value()?.max(0)))
}

impl<'a> Scalariser<'a> {
    pub fn new(cx: &Generator, at: Node<'a>) -> Self {
        let ids = at.id..at.last().id + 1;
        Self {
            at,
            spelling: cx.spelling(),
            has_dynamic_stack: !cx.settings.compiler.has(Defect::DynamicStack),
            prefix: cx.prefix(ids.clone()),
            ids,
            names: 0,
            declarations: Declarations::default(),
            lines: Vec::new(),
            ends: Vec::new(),
            scalars: Vec::new(),
            written: Vec::new(),
            reads: Vec::new(),
            subscripts_may_change: false,
            limits: Vec::new(),
            has_run_time_size: false,
        }
    }

    pub fn line(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    pub fn type_of(&self, expr: &Expr) -> Proof<Type<'a>> {
        let mut own = self.at.spelled_type_of(expr, self.spelling)?;
        own.length = (own.category == Category::Character).then(|| self.constant_length(expr)).flatten();
        Ok(own)
    }

    /// For a string variable of the default kind, or a part of one.
    fn constant_length(&self, expr: &Expr) -> Option<String> {
        let designator = self.at.designator(expr).ok()?;
        let entity = &designator.last().entity;
        let (scope, spec) =
            entity.type_spec().ok().filter(|(_, spec)| argument(&spec.parameters, 1, "kind").is_none())?;
        let bound = |expr: &Expr| Bound::new(self.at, expr, self.spelling);
        let length = match designator.substring.map(|range| &range.kind) {
            Some(ExprKind::Range([first, Some(last), None])) => {
                bound(last)? - &first.as_deref().map_or(Some(1.into()), bound)? + 1
            }
            None if !entity.symbol.varies && entity.symbol.length.is_none() => {
                let declared = argument(&spec.parameters, 0, "len");
                let value = declared.map_or(Some(1), |length| scope.integer(length))?;
                let follows = declared.filter(|length| {
                    self.spelling == Spelling::NamesOnly && !matches!(length.kind, ExprKind::Literal(_))
                });
                follows.map_or(Some(value.into()), |length| {
                    bound(length).filter(|_| means_the_same(&length.text, scope, self.at, false))
                })?
            }
            _ => return None,
        };
        length.value().map(|_| length.to_string())
    }

    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{}{stem}{}", self.prefix, self.names)
    }

    pub fn variable(&mut self, stem: &str, own: &Type<'a>) -> Proof<String> {
        let name = self.name(stem);
        self.declarations.variable(own.declaration(self.at)?, name.clone());
        self.scalars.push(name.clone());
        Ok(name)
    }

    /// A new variable that holds a value from here on.
    pub fn keep(&mut self, stem: &str, own: &Type<'a>, value: &str) -> Proof<String> {
        let name = self.variable(stem, own)?;
        self.line(format!("{name} = {value}"));
        Ok(name)
    }

    pub fn keep_integer(&mut self, value: &str) -> Proof<Bound> {
        Ok(Bound::term(self.keep("n", &Type::with_kind(Category::Integer, 8), value)?, None))
    }

    /// Begins a construct that lasts until the current scope ends.
    pub fn open(&mut self, frame: Frame) {
        self.line(frame.open().trim_end());
        self.ends.push(frame.close().trim_end().to_owned());
    }

    /// A name for a variable or a value, until the current scope ends.
    pub fn associate(&mut self, selector: &str) -> String {
        let name = self.name("a");
        self.open(Frame::associate([(&name, selector)]));
        name
    }

    pub fn scope<T>(&mut self, body: impl FnOnce(&mut Self) -> Proof<T>) -> Proof<T> {
        let (depth, limits) = (self.ends.len(), self.limits.len());
        let result = body(self)?;
        self.limits.truncate(limits);
        self.lines.extend(self.ends.drain(depth..).rev());
        Ok(result)
    }

    /// Takes the lines that `body` adds, to be placed later.
    pub fn capture(&mut self, body: impl FnOnce(&mut Self) -> Proof<()>) -> Proof<Vec<String>> {
        let start = self.lines.len();
        self.scope(body)?;
        Ok(self.lines.split_off(start))
    }

    pub fn when(&mut self, condition: &str, body: impl FnOnce(&mut Self) -> Proof<()>) -> Proof<()> {
        let lines = self.capture(body)?;
        match &lines[..] {
            [only] if !only.starts_with("if (") && !only.contains('\n') => {
                self.line(format!("if ({condition}) {only}"))
            }
            _ => self.line(Frame::when(condition).around(lines.join("\n")).trim_end()),
        }
        Ok(())
    }

    pub fn new_loop(&mut self, first: Bound, extent: &Bound) -> ElementLoop {
        let last = first.clone() + extent + -1;
        let is_short = [&first, &last].iter().all(|end| end.value().is_some_and(|end| end.abs() < 1 << 30));
        let index = self.name("i");
        self.declarations.variable(if is_short { "integer" } else { "integer(8)" }, index.clone());
        self.scalars.push(index.clone());
        ElementLoop { index, first, last }
    }

    pub fn new_loops(&mut self, shape: &[Bound]) -> Vec<ElementLoop> {
        shape.iter().map(|extent| self.new_loop(1.into(), extent)).collect()
    }

    /// Puts lines into loops, whose headers are given from the innermost outwards.
    pub fn nest(&mut self, headers: Vec<String>, body: Vec<String>) {
        let ends = vec!["end do".to_owned(); headers.len()];
        self.lines.extend(headers.into_iter().rev().chain(body).chain(ends));
    }

    /// Visits the positions of a shape in array element order.
    pub fn for_each(&mut self, shape: &[Bound], body: impl FnOnce(&mut Self, &[Bound]) -> Proof<()>) -> Proof<()> {
        let loops = self.new_loops(shape);
        let body = self.capture(|code| body(code, &positions(&loops)))?;
        self.nest(loops.iter().map(ElementLoop::header).collect(), body);
        Ok(())
    }

    pub fn dependence(&self, write: &Place<'a>, read: &Read<'a>, loops: &[ElementLoop]) -> Dependence {
        let loops: Vec<_> = loops.iter().map(|each| each.index.clone()).collect();
        // Whatever is newer than the loops is set inside them.
        let older = self.scalars.iter().take_while(|name| !loops.contains(name)).count();
        match read {
            Read::Element(place, _) => write.dependence(place, &loops, &self.scalars[older..]),
            Read::Anything => Dependence::Tangled,
        }
    }

    /// Whether evaluating an expression may read what the statement writes.
    pub fn reads_written(&self, expr: &Expr) -> bool {
        self.written.iter().any(|written| may_read(self.at, expr, written))
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// The code so far, around what is left of the statement.
    pub fn finish(&self) -> Proof<Frame> {
        let (mut declarations, lines) = (self.declarations.clone(), self.lines.join("\n"));
        let text = format!("{declarations}{lines}");
        let called = word_spans(&text).filter(|span| text[span.end..].starts_with('(')).map(|span| &text[span]);
        let hidden: Vec<_> =
            called.filter(|name| INTRINSICS.contains(name) && !self.at.is_intrinsic(name)).unique().collect();
        for name in hidden {
            let is_used = self.at.span_of(self.ids.clone()).any(|statement| statement.mentions(name));
            require!(!is_used, "`{name}` does not mean the intrinsic here");
            declarations.intrinsic(name);
        }
        Ok(Frame::block(&declarations).first(lines).last(self.ends.iter().rev().join("\n")))
    }
}
