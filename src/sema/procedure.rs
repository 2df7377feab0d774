//! Procedures: their headers, their bodies and the bindings that name them.

use itertools::Itertools;

use super::entity::Entity;
use super::lookup::Lookup;
use super::node::Node;
use super::symbol::{Attributes, Role};
use crate::source::words::{names, top_level};
use crate::syntax::{Construct, Expr, ExprKind, Fragment, Header, Stmt};

impl<'a> Node<'a> {
    /// For a statement that opens a procedure.
    pub fn header(self) -> Option<&'a Header> {
        if let Stmt::Header(header) = self.syntax() { Some(header) } else { None }
    }

    /// For a procedure: the dummy that receives one of a call's arguments.
    pub fn dummy_for(self, position: usize, argument: &Expr) -> Option<Entity<'a>> {
        let dummies = &self.header()?.dummies;
        let name = match &argument.kind {
            ExprKind::Keyword(keyword, _) => dummies.iter().find(|dummy| dummy.lower() == keyword.lower()),
            _ => dummies.get(position),
        };
        self.variable(name?).ok()
    }

    /// For a procedure: whether its statements are here, and not only its interface.
    pub fn has_body(self) -> bool {
        self.opens(Construct::Procedure)
            && !self.parent().is_some_and(|parent| parent.opens(Construct::Interface))
            && !self.source().name.ends_with(".mod")
    }

    /// For an interface body: the routine of the OpenMP library that it declares, under whatever name.
    pub(super) fn openmp_routine(self) -> Option<String> {
        let header =
            self.header().filter(|_| self.parent().is_some_and(|parent| parent.opens(Construct::Interface)))?;
        header
            .label
            .clone()
            .or_else(|| Some(self.unit_name()?.lower().to_owned()))
            .filter(|name| name.starts_with("omp_"))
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

    /// For an assignment among a unit's first statements.
    pub fn is_statement_function(self) -> bool {
        match self.syntax() {
            Stmt::Assignment { target: Expr { kind: ExprKind::Apply(function, arguments), .. }, .. } => {
                function.name().is_some() && self.callee(function, arguments).is_some()
            }
            _ => false,
        }
    }

    pub fn is_do_concurrent(self) -> bool {
        self.opens(Construct::Do) && matches!(self.syntax(), Stmt::DoConcurrent(_))
    }

    /// A scope's name after those of its hosts. It is the same in a source and in its `.mod` file.
    pub fn qualified_name(self) -> String {
        let scopes = std::iter::successors(Some(self), |scope| scope.host());
        scopes.map(|scope| scope.unit_name().map_or(scope.id.to_string(), |name| name.lower().to_owned())).join("<")
    }

    pub fn may_be_external(self, name: &str) -> bool {
        match self.lookup(name) {
            Lookup::Found(entity) => !entity.has(Attributes::DUMMY | Attributes::POINTER),
            other => other == Lookup::Undeclared,
        }
    }

    pub fn external(self, name: &str) -> Option<Self> {
        self.at(0).table().externals.get(name).copied().flatten().map(|id| self.at(id))
    }

    /// The body that an interface stands for, seen from this statement.
    pub fn definition(self, interface: Self) -> Option<Self> {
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
    pub fn procedure_named(self, name: &str) -> Option<Self> {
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
pub struct Binding<'a> {
    pub procedure: Node<'a>,
    /// The position of the dummy that takes the object.
    pub passed: Option<usize>,
    pub is_overridable: bool,
}

/// For the definition of a derived type.
impl<'a> Node<'a> {
    pub fn binding_statement(self, name: &str) -> Option<Self> {
        match self.component(name).ok()? {
            Entity { scope, symbol, .. } if let Role::Binding(at) = symbol.role => Some(scope.at(at)),
            _ => None,
        }
    }

    pub fn binding(self, name: &str) -> Option<Binding<'a>> {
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
