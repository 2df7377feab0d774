//! Which procedures a statement calls, followed into the modules of other files.

use std::cell::RefCell;
use std::sync::atomic::Ordering::Relaxed;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::intrinsics::intrinsic;
use super::{Attributes, Callee, Entity, Lookup, Node, Role};
use crate::source::Class;
use crate::source::words::{names, top_level, word_spans};
use crate::syntax::{Category, Construct, Expr, ExprKind, Fragment, Head, Stmt};

/// One call of the user's code.
#[derive(Clone)]
pub struct Edge<'a> {
    pub statement: Node<'a>,
    pub name: &'a Expr,
    pub arguments: &'a [Expr],
    /// The whole function reference; `None` for a CALL statement.
    pub reference: Option<&'a Expr>,
    /// The procedures that it may be: definitions where they are found, else interfaces. Empty if unknown.
    pub targets: Vec<Node<'a>>,
    /// The object of a type-bound call, with the position of the dummy that takes it.
    passed: Option<(usize, &'a Expr)>,
}

impl<'a> Edge<'a> {
    /// The one procedure that it calls, if that is certain.
    pub fn target(&self) -> Option<Node<'a>> {
        self.targets.iter().copied().exactly_one().ok()
    }

    /// The actual argument for a target's dummy, which has this position and lower-case name.
    pub fn actual(&self, position: usize, dummy: &str) -> Option<&'a Expr> {
        match self.passed {
            Some((at, object)) if at == position => Some(object),
            Some((at, _)) if at < position => crate::syntax::argument(self.arguments, position - 1, dummy),
            _ => crate::syntax::argument(self.arguments, position, dummy),
        }
    }

    /// Whether the arguments can match a specific procedure's dummies.
    fn fits(&self, procedure: Node<'a>) -> bool {
        procedure.dummies().iter().enumerate().all(|(position, name)| {
            let Ok(dummy) = procedure.variable(name) else { return true };
            let Some(actual) = self.actual(position, name.lower()) else { return dummy.has(Attributes::OPTIONAL) };
            let Ok(designator) = self.statement.designator(actual) else { return true };
            let ranks = [designator.rank(self.statement).ok(), dummy.rank().ok()];
            let entities = [&designator.last().entity, &dummy];
            let intrinsic = |entity: &Entity| {
                entity.category().ok().map(|own| if own == Category::Polymorphic { Category::Derived } else { own })
            };
            let takes_any_type = dummy.category() == Ok(Category::Polymorphic);
            (procedure.has_prefix("elemental") || may_agree(ranks))
                && (takes_any_type || may_agree(entities.map(intrinsic)) && may_agree(entities.map(Entity::kind)))
        })
    }
}

fn may_agree<T: PartialEq>(pair: [Option<T>; 2]) -> bool {
    !matches!(pair, [Some(one), Some(other)] if one != other)
}

/// Tells a statement from those of every other file that is loaded.
pub type NodeKey = (usize, usize);

/// Remembers what is known about the calls of one file's procedures, and of those that they reach.
#[derive(Default)]
pub struct CallGraph {
    recursive: RefCell<FxHashMap<NodeKey, bool>>,
}

impl CallGraph {
    /// Whether a procedure is declared recursive, or can reach itself through calls that can be followed.
    pub fn is_recursive(&self, procedure: Node) -> bool {
        if !self.recursive.borrow().contains_key(&procedure.key()) {
            self.find_cycles(procedure);
        }
        procedure.has_prefix("recursive") || self.recursive.borrow()[&procedure.key()]
    }

    /// The path-based search for strongly connected components, without recursion of its own.
    fn find_cycles(&self, start: Node) {
        let mut settled = self.recursive.borrow_mut();
        let (mut open, mut component_starts) = (Vec::new(), Vec::new());
        let mut positions: FxHashMap<NodeKey, usize> = FxHashMap::default();
        let mut calls_itself = Vec::new();
        let mut path = vec![(None, vec![start])];
        while let Some((caller, callees)) = path.last_mut() {
            match (callees.pop(), *caller) {
                (Some(callee), _) if settled.contains_key(&callee.key()) => {}
                (Some(callee), _) if let Some(&position) = positions.get(&callee.key()) => {
                    calls_itself[position] = true;
                    component_starts.truncate(component_starts.partition_point(|&first| first <= position));
                }
                (Some(callee), _) => {
                    positions.insert(callee.key(), open.len());
                    component_starts.push(open.len());
                    path.push((Some(open.len()), callee.own_edges().flat_map(|edge| edge.targets).collect()));
                    open.push(callee.key());
                    calls_itself.push(false);
                }
                (None, finished) => {
                    path.pop();
                    if let Some(first) = component_starts.pop_if(|first| Some(*first) == finished) {
                        let is_cycle = calls_itself.drain(first..).any(|is_called| is_called);
                        settled.extend(open.drain(first..).map(|member| (member, is_cycle)));
                    }
                }
            }
        }
    }
}

impl<'a> Node<'a> {
    pub fn key(self) -> NodeKey {
        (std::ptr::from_ref(self.file).addr(), self.id)
    }

    /// The calls by name in this statement, apart from those of intrinsic and library procedures.
    pub fn edges(self) -> Vec<Edge<'a>> {
        let calls_nothing = &self.file.calls_nothing[self.id];
        if self.class != Class::Code || calls_nothing.load(Relaxed) || !self.may_call() {
            return Vec::new();
        }
        let calls = self
            .effects()
            .calls
            .into_iter()
            .filter(|call| matches!(call.callee, Callee::Procedures(_) | Callee::Unknown));
        let edges = calls.map(|call| {
            let (name, arguments, reference) = (call.name, call.arguments, call.reference);
            let mut edge = Edge { statement: self, name, arguments, reference, targets: Vec::new(), passed: None };
            match (call.callee, &name.kind) {
                (Callee::Procedures(candidates), _) => edge.targets = candidates,
                (_, ExprKind::Member(object, binding)) => edge = bound(&edge, object, binding).unwrap_or(edge),
                _ if self.may_be_external(name.text.lower()) => edge.targets.extend(self.external(name.text.lower())),
                _ => {}
            }
            if edge.targets.len() > 1 {
                edge.targets = edge.targets.iter().copied().filter(|&candidate| edge.fits(candidate)).collect();
            }
            edge.targets.iter_mut().for_each(|target| *target = self.definition(*target).unwrap_or(*target));
            edge
        });
        let edges: Vec<_> = edges.collect();
        calls_nothing.store(edges.is_empty(), Relaxed);
        edges
    }

    /// Spares parsing a statement in which only arrays and intrinsic names stand before brackets.
    fn may_call(self) -> bool {
        let text = self.text().lower();
        let mut applied = word_spans(text).filter(|word| text[word.end..].trim_ascii_start().starts_with('('));
        let may_call = self.mentions("call")
            || applied.any(|word| match (text[..word.start].trim_ascii_end().ends_with('%'), &text[word]) {
                (true, _) => true,
                (_, name) => match self.lookup(name) {
                    Lookup::Found(entity) => !entity.is_data() || entity.rank().is_ok_and(|rank| rank == 0),
                    Lookup::Undeclared => intrinsic(name).is_none() && name != "if",
                    _ => true,
                },
            });
        self.file.calls_nothing[self.id].store(!may_call, Relaxed);
        may_call
    }

    /// For a procedure: the calls in its own executable statements.
    pub fn own_edges(self) -> impl Iterator<Item = Edge<'a>> {
        self.own_statements().filter(|node| node.head() != Head::Specification).flat_map(Self::edges)
    }

    /// For a procedure: whether its statements are here, and not only its interface.
    pub fn has_body(self) -> bool {
        self.opens(Construct::Procedure)
            && !self.parent().is_some_and(|parent| parent.opens(Construct::Interface))
            && !self.source().name.ends_with(".mod")
    }

    /// For a procedure.
    pub fn dummies(self) -> &'a [Fragment] {
        self.header().map_or(&[], |header| &header.dummies)
    }

    /// For a procedure: whether it is `pure`, `recursive` or their like.
    pub fn has_prefix(self, word: &str) -> bool {
        self.header().is_some_and(|header| header.prefixes.iter().any(|prefix| prefix.lower() == word))
    }

    /// Whether this statement opens a pure procedure.
    pub fn is_pure(self) -> bool {
        self.has_prefix("pure") || (self.has_prefix("elemental") && !self.has_prefix("impure"))
    }

    /// Whether this statement may call only pure procedures.
    pub fn must_be_pure(self) -> bool {
        self.ancestors().any(|outer| outer.is_pure() || outer.is_do_concurrent())
    }

    pub fn is_do_concurrent(self) -> bool {
        self.opens(Construct::Do) && matches!(self.syntax(), Stmt::DoConcurrent(_))
    }

    /// A scope's name after those of its hosts. It is the same in a source and in its `.mod` file.
    pub fn qualified_name(self) -> String {
        let scopes = std::iter::successors(Some(self), |scope| scope.host());
        scopes.map(|scope| scope.unit_name().map_or(scope.id.to_string(), |name| name.lower().to_owned())).join("<")
    }

    fn may_be_external(self, name: &str) -> bool {
        match self.lookup(name) {
            Lookup::Found(entity) => !entity.has(Attributes::DUMMY | Attributes::POINTER),
            other => other == Lookup::Undeclared,
        }
    }

    fn external(self, name: &str) -> Option<Self> {
        self.at(0).table().externals.get(name).copied().flatten().map(|id| self.at(id))
    }

    /// The body that an interface stands for, seen from this statement.
    pub(super) fn definition(self, interface: Self) -> Option<Self> {
        if interface.has_body() {
            return Some(interface);
        }
        let (name, parent) = (interface.unit_name()?, interface.parent()?);
        if parent.opens(Construct::Interface) {
            return self
                .external(name.lower())
                .filter(|_| !parent.scope().dummies().iter().any(|d| d.lower() == name.lower()));
        }
        self.index.module_source(parent.unit_name()?.lower())?.procedure_named(name.lower())
    }

    /// The specific procedure that a lower-case name means inside this scope.
    pub(super) fn procedure_named(self, name: &str) -> Option<Self> {
        let contained_in = |scope: Self| {
            let mut procedures = scope.children().filter(|child| child.opens(Construct::Procedure));
            procedures.find(|child| child.unit_name().is_some_and(|own| own.lower() == name))
        };
        match self.lookup_in_scope(name) {
            Lookup::Found(Entity { scope, symbol, .. }) => match symbol.role {
                Role::Procedure(at) => Some(scope.at(at)),
                Role::Generic(_) => contained_in(scope),
                _ => None,
            },
            _ => contained_in(self),
        }
    }
}

/// A specific type-bound procedure.
pub(super) struct Binding<'a> {
    pub procedure: Node<'a>,
    /// The position of the dummy that takes the object.
    passed: Option<usize>,
    is_overridable: bool,
}

/// For the definition of a derived type.
impl<'a> Node<'a> {
    fn binding_statement(self, name: &str) -> Option<Self> {
        match self.component(name).ok()? {
            Entity { scope, symbol, .. } if let Role::Binding(at) = symbol.role => Some(scope.at(at)),
            _ => None,
        }
    }

    pub(super) fn binding(self, name: &str) -> Option<Binding<'a>> {
        let statement = self.binding_statement(name)?;
        let text = statement.text();
        let (attributes, list) = match top_level(text.lower()).filter(|&(_, byte)| byte == b':').last() {
            Some((colon, _)) => (&text.lower()[..colon], text.after(colon + 1)),
            None => ("", text.after("procedure".len())),
        };
        let has = |word: &str| names(attributes).any(|own| own == word);
        let item = list.split(b',').into_iter().find(|item| names(item.lower()).next() == Some(name))?;
        let procedure = statement.scope().procedure_named(names(item.lower()).last()?)?;
        let named = names(attributes).skip_while(|&word| word != "pass").nth(1);
        let position = procedure.dummies().iter().position(|dummy| Some(dummy.lower()) == named).unwrap_or(0);
        Some(Binding {
            procedure,
            passed: (!has("nopass")).then_some(position),
            is_overridable: !has("non_overridable"),
        })
    }
}

/// Resolves a type-bound call, unless an extension of the object's type could override it.
fn bound<'a>(edge: &Edge<'a>, object: &'a Expr, binding: &Fragment) -> Option<Edge<'a>> {
    let holder = edge.statement.designator(object).ok()?.last().entity.clone();
    let (definition, is_exact) = (holder.derived_type().ok()??, holder.category() == Ok(Category::Derived));
    let specific = |name: &str| {
        let Binding { procedure, passed, .. } =
            definition.binding(name).filter(|own| is_exact || !own.is_overridable)?;
        Some(Edge { targets: vec![procedure], passed: passed.map(|position| (position, object)), ..edge.clone() })
    };
    let statement = definition.binding_statement(binding.lower())?;
    if statement.first_word() != "generic" {
        return specific(binding.lower());
    }
    // A generic binding may be extended by another statement, here or in a parent type.
    let is_only = definition.parent_type() == Ok(None)
        && definition.children().filter(|child| child.mentions(binding.lower())).count() == 1;
    let specifics = names(statement.text().lower().split_once("=>").filter(|_| is_only)?.1).map(specific);
    specifics.collect::<Option<Vec<_>>>()?.into_iter().filter(|edge| edge.fits(edge.targets[0])).exactly_one().ok()
}
