//! The storage that a call reads and writes, with the alias tag that flang gives each access.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::storage::{Storage, is_global};
use crate::analysis::calls::Edge;
use crate::analysis::effects::{Access, CallKind, Mode};
use crate::analysis::inlining::is_kept_out_of_line;
use crate::sema::{Attributes, Node, NodeKey, Role};
use crate::source::Class;
use crate::source::words::{names, words};
use crate::syntax::{Head, Stmt, argument};

/// A leaf of a procedure's tree of alias tags. LLVM takes two different leaves never to overlap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Tag {
    Dummy(String),
    /// Every pointer and target.
    Target,
    Global,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Touch {
    pub place: Storage,
    /// The procedure whose own statement makes the access, by its qualified name.
    pub procedure: Rc<str>,
    /// That procedure's header, if its body is known.
    pub definition: Option<NodeKey>,
    pub tag: Tag,
    pub writes: bool,
    /// The calls between the holder of this touch and the access.
    depth: usize,
}

/// Calls are followed this deep, which keeps the time linear in a long chain of them.
const MAX_CALL_DEPTH: usize = 32;

/// For each procedure, what a call of it touches, in terms of its dummies and of outer variables.
#[derive(Default)]
pub struct Summaries {
    /// `None` while a summary is being made.
    known: RefCell<FxHashMap<NodeKey, Option<Rc<[Touch]>>>>,
    depth: Cell<usize>,
}

impl Summaries {
    /// What a call touches, in terms of its caller's variables.
    pub fn of_call(&self, edge: &Edge, moved: &[&str]) -> Vec<Touch> {
        let mut touches = if edge.targets.is_empty() { of_unknown_call(edge, moved) } else { Vec::new() };
        for &target in &edge.targets {
            let scope = target.qualified_name();
            let actuals = target.dummies().iter().enumerate().filter_map(|(position, dummy)| {
                let actual = edge.actual(position, dummy.lower())?;
                let rank = target.variable(dummy).and_then(|dummy| dummy.rank());
                let runs_on = rank != Ok(0) && edge.statement.is_scalar(actual) != Ok(false);
                Some((dummy.lower(), (Storage::of(edge.statement, actual, moved)?, runs_on)))
            });
            let actuals: FxHashMap<_, _> = actuals.collect();
            for touch in self.of_procedure(target).iter().filter(|touch| touch.depth < MAX_CALL_DEPTH) {
                let place = match actuals.get(touch.place.name.as_str()) {
                    _ if touch.place.scope != scope => touch.place.clone(),
                    Some((actual, runs_on)) => touch.place.within(actual, *runs_on),
                    None => continue,
                };
                touches.push(Touch { place, depth: touch.depth + 1, ..touch.clone() });
            }
        }
        // Out of line, its writes are hidden in the call; but argument promotion may move its reads to the caller.
        if is_kept_out_of_line(edge) {
            touches.iter_mut().for_each(|touch| touch.writes = false);
        }
        touches
    }

    fn of_procedure(&self, procedure: Node) -> Rc<[Touch]> {
        match self.known.borrow().get(&procedure.key()) {
            Some(Some(known)) => return known.clone(),
            None if self.depth.get() < MAX_CALL_DEPTH => {}
            _ => return of_interface(procedure).into(),
        }
        self.known.borrow_mut().insert(procedure.key(), None);
        self.depth.set(self.depth.get() + 1);
        let touches = if procedure.has_body() { self.of_body(procedure) } else { of_interface(procedure) };
        self.depth.set(self.depth.get() - 1);
        let nearest_first = touches.into_iter().sorted_by_key(|touch| touch.depth);
        let touches: Rc<[Touch]> = nearest_first.unique_by(|touch| Touch { depth: 0, ..touch.clone() }).collect();
        self.known.borrow_mut().insert(procedure.key(), Some(touches.clone()));
        touches
    }

    fn of_body(&self, procedure: Node) -> Vec<Touch> {
        let statements: Vec<_> = procedure.own_statements().filter(|node| node.class == Class::Code).collect();
        let (moved, name) = (moved_pointers(statements.iter().copied()), Rc::from(procedure.qualified_name()));
        let (mut own, mut passed_on, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        for node in statements.into_iter().filter(|node| node.head() != Head::Specification) {
            if matches!(node.syntax(), Stmt::Opaque) {
                own.extend(of_interface(procedure).into_iter().filter(|touch| node.mentions(&touch.place.name)));
            }
            let edges = node.edges();
            passed_on.extend(edges.iter().flat_map(|edge| self.of_call(edge, &moved)));
            for access in node.effects().accesses.iter().filter(|access| is_made_here(node, access, &edges)) {
                if !seen.insert((node.scope().id, access.designator.text.lower(), access.mode.writes())) {
                    continue;
                }
                let Some(tag) = tag_of(procedure, node, access) else { continue };
                let Some(place) = Storage::of(node, access.designator, &moved) else { continue };
                let tag = if place.is_pointee() { Tag::Target } else { tag };
                let (definition, writes) = (Some(procedure.key()), access.mode.writes());
                own.push(Touch { place, procedure: Rc::clone(&name), definition, tag, writes, depth: 0 });
            }
        }
        if !own.iter().any(|touch| touch.tag != Tag::Global) {
            own.clear();
        }
        own.into_iter().chain(passed_on).collect()
    }
}

/// The first names of the pointers that an assignment or `c_f_pointer` moves.
pub fn moved_pointers<'a>(statements: impl Iterator<Item = Node<'a>>) -> Vec<&'a str> {
    let moved = |node: Node<'a>| {
        if node.text().lower().contains("=>") && matches!(node.syntax().action(), Stmt::PointerAssignment { .. }) {
            return names(node.action_text().lower()).next();
        }
        let calls = &node.effects().calls;
        let call = calls.iter().find(|call| matches!(&call.kind, CallKind::Library(name) if name == "c_f_pointer"))?;
        Some(argument(call.arguments, 1, "fptr")?.base()?.lower())
    };
    statements.filter_map(moved).collect()
}

/// Whether the statement loads or stores, and does not only hand on an address.
fn is_made_here(node: Node, access: &Access, edges: &[Edge]) -> bool {
    let is_handed_on = |edge: &Edge| {
        let Some(target) = edge.target() else { return false };
        target.dummies().iter().enumerate().any(|(position, dummy)| {
            edge.actual(position, dummy.lower()).is_some_and(|actual| std::ptr::eq(actual, access.designator))
                && target.variable(dummy).is_ok_and(|dummy| !dummy.has(Attributes::VALUE))
        })
    };
    access.mode != Mode::Inquire && !matches!(node.syntax(), Stmt::Association(_)) && !edges.iter().any(is_handed_on)
}

/// The variable's tag from flang's AddAliasTags pass; `None` if no other call of the procedure can reach it.
fn tag_of(procedure: Node, at: Node, access: &Access) -> Option<Tag> {
    let mut variable = at.variable(access.name).ok()?;
    while let Role::Alias(selector) = &variable.symbol.role {
        variable = variable.scope.variable(selector.base()?).ok()?;
    }
    let is_dummy = variable.scope == procedure && variable.has(Attributes::DUMMY) && !variable.has(Attributes::VALUE);
    match (is_dummy, is_global(&variable)) {
        (false, false) => None,
        _ if variable.has(Attributes::TARGET) => Some(Tag::Target),
        (true, _) => Some(Tag::Dummy(variable.name.lower().to_owned())),
        (false, true) => Some(Tag::Global),
    }
}

/// Without its statements, a procedure is taken to do itself all that its dummies' intents allow.
fn of_interface(procedure: Node) -> Vec<Touch> {
    let name: Rc<str> = procedure.qualified_name().into();
    let touches = procedure.dummies().iter().filter_map(|dummy| {
        let entity = procedure.variable(dummy).ok();
        let has = |attributes| entity.as_ref().is_some_and(|entity| entity.has(attributes));
        let is_scalar = entity.as_ref().is_some_and(|entity| entity.rank() == Ok(0) && entity.is_number());
        let place = Storage::whole(name.to_string(), dummy.lower(), is_scalar);
        let is_target = has(Attributes::TARGET | Attributes::POINTER);
        (!has(Attributes::VALUE)).then(|| Touch {
            place,
            procedure: name.clone(),
            definition: procedure.has_body().then(|| procedure.key()),
            tag: if is_target { Tag::Target } else { Tag::Dummy(dummy.lower().to_owned()) },
            writes: has(Attributes::OUT) || !has(Attributes::IN),
            depth: 0,
        })
    });
    touches.collect()
}

/// A subroutine with no known interface may write every argument. An unknown function may well be an array.
fn of_unknown_call(edge: &Edge, moved: &[&str]) -> Vec<Touch> {
    let procedure: Rc<str> = words(edge.name.text.lower()).last().unwrap_or_default().into();
    let arguments = edge.arguments.iter().enumerate().filter(|_| edge.reference.is_none());
    let touches = arguments.filter_map(|(position, argument)| {
        let is_keyword = !std::ptr::eq(argument, argument.value());
        let keyword = names(argument.text.lower()).next().filter(|_| is_keyword);
        let tag = Tag::Dummy(keyword.map_or(position.to_string(), str::to_owned));
        let whole = Storage::whole(String::new(), "", argument.value().name().is_some());
        let runs_on = edge.statement.is_scalar(argument.value()) != Ok(false);
        let place = whole.within(&Storage::of(edge.statement, argument.value(), moved)?, runs_on);
        Some(Touch { place, procedure: procedure.clone(), definition: None, tag, writes: true, depth: 0 })
    });
    touches.collect()
}
