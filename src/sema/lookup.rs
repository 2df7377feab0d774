//! Resolves a name through scopes, host association and `use`.

use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::entity::Entity;
use super::facts::Facts;
use super::intrinsics::intrinsic;
use super::node::{Node, NodeKey};
use super::symbol::{Attributes, Role, Symbol, differs};
use crate::message::{Proof, Reason, reason, require};
use crate::source::words::{names, split_word};
use crate::source::{Class, Macro};
use crate::syntax::{Construct, Fragment, Head, Stmt, TypeSpec};

#[derive(Clone)]
pub enum Lookup<'a> {
    Found(Entity<'a>),
    /// From `omp_lib` or another library whose names have a reserved prefix.
    Library(String),
    /// Intrinsic, external, or implicitly typed.
    Undeclared,
    /// With the scope at which the search had to stop.
    Unknown(Node<'a>, Reason),
}

impl PartialEq for Lookup<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Found(one), Self::Found(other)) => one == other,
            (Self::Library(one), Self::Library(other)) => one == other,
            (Self::Undeclared, Self::Undeclared) => true,
            (Self::Unknown(one, _), Self::Unknown(other, _)) => one == other,
            _ => false,
        }
    }
}

/// A [`Lookup`] in a form that a file can keep.
#[derive(Clone)]
enum Remembered {
    /// The file's place in the index, unless it is the same file; the scope; and the name there.
    Found(Option<usize>, usize, Fragment),
    Library(String),
    Undeclared,
    Unknown(usize, Reason),
}

/// The names that a scope has searched for in modules.
#[derive(Default)]
struct Imported(Mutex<FxHashMap<Box<str>, Remembered>>);

/// One search for a name through modules.
#[derive(Default)]
pub(super) struct Search<'a> {
    /// The modules through which it has come.
    pub path: Vec<NodeKey>,
    /// What the more distant modules have answered, and for which name. They keep no answers themselves, since a long
    /// chain of modules would hold each name at every link.
    answers: FxHashMap<NodeKey, (Box<str>, Lookup<'a>)>,
}

impl<'a> Node<'a> {
    fn is_scope(self) -> bool {
        matches!(self.head(), Head::Open(construct) if construct.is_scope())
    }

    /// The scope in which this statement's names are resolved.
    pub fn scope(self) -> Self {
        if self.unit() == self { self } else { self.at(self.file.outline.places[self.id].scope) }
    }

    /// For a scope: the one whose names it sees.
    pub fn host(self) -> Option<Self> {
        let host = self.parent().map(|_| self.at(self.file.outline.places[self.id].scope))?;
        let is_in_unnamed_main = self.unit() != self
            || self.parent() != Some(host)
            || self.file.outline.unnamed_main_contains.contains(&self.id);
        (host.id > 0 || is_in_unnamed_main).then_some(host)
    }

    /// Whether this statement opens a scope that gives a lower-case name a meaning of its own.
    pub fn declares(self, name: &str) -> bool {
        self.is_scope() && self.find(name, &mut Search::default()) != Lookup::Undeclared
    }

    pub(super) fn module_in_file(self, name: &str) -> Option<Self> {
        self.at(0).table().modules.get(name).copied().flatten().map(|id| self.at(id))
    }

    /// What a lower-case name means in this statement.
    pub fn lookup(self, name: &str) -> Lookup<'a> {
        self.scope().lookup_in_scope(name)
    }

    /// What a lower-case name means inside the scope that this statement opens.
    pub fn lookup_in_scope(self, name: &str) -> Lookup<'a> {
        let mut scopes = std::iter::successors(Some(self), |scope| scope.host());
        while let Some(scope) = scopes.next() {
            match scope.find(name, &mut Search::default()) {
                Lookup::Undeclared => {}
                // Under another arm, the name would mean the host's entity.
                Lookup::Found(entity) if entity.scope == scope && !entity.is_declared_for(scope) => {
                    let is_ambiguous =
                        scopes.any(|host| matches!(host.find(name, &mut Search::default()), Lookup::Found(_)));
                    return if is_ambiguous { Lookup::Unknown(scope, differs(name)) } else { Lookup::Found(entity) };
                }
                found => return found,
            }
        }
        if name.starts_with("omp_") { Lookup::Library(name.to_owned()) } else { Lookup::Undeclared }
    }

    /// Looks in this scope and the modules that it uses.
    pub(super) fn find(self, name: &str, search: &mut Search<'a>) -> Lookup<'a> {
        let table = self.table();
        let symbol = table.symbol(self, name);
        match symbol.map(|symbol| &symbol.role) {
            None if table.is_closed => return Lookup::Undeclared,
            None | Some(Role::Import(..) | Role::Mentioned) if table.has_uses => {}
            _ => return self.search(name, symbol, search),
        }
        let imported = self.file.known_facts(self.id).and_then(Facts::get::<Imported>);
        if let Some(remembered) =
            imported.and_then(|imported| imported.0.lock().expect("no search panics").get(name).cloned())
        {
            return self.recall(remembered);
        }
        if let Some((_, answer)) = search.answers.get(&self.key()).filter(|(asked, _)| **asked == *name) {
            return answer.clone();
        }
        let found = self.search(name, symbol, search);
        if search.path.len() > 1 {
            search.answers.insert(self.key(), (name.into(), found.clone()));
        } else {
            self.fact(Imported::default).0.lock().expect("no search panics").insert(name.into(), self.remember(&found));
        }
        found
    }

    fn remember(self, lookup: &Lookup) -> Remembered {
        match lookup {
            Lookup::Found(Entity { scope, name, .. }) => {
                Remembered::Found(scope.file.slot.get().copied(), scope.id, name.clone())
            }
            Lookup::Library(name) => Remembered::Library(name.clone()),
            Lookup::Undeclared => Remembered::Undeclared,
            Lookup::Unknown(scope, reason) => Remembered::Unknown(scope.id, reason.clone()),
        }
    }

    fn recall(self, remembered: Remembered) -> Lookup<'a> {
        match remembered {
            Remembered::Found(slot, id, name) => {
                let scope = slot.and_then(|slot| self.index.root(slot)).unwrap_or(self).at(id);
                scope
                    .own_symbol(name.lower())
                    .map_or(Lookup::Undeclared, |symbol| Lookup::Found(Entity { scope, name, symbol }))
            }
            Remembered::Library(name) => Lookup::Library(name),
            Remembered::Undeclared => Lookup::Undeclared,
            Remembered::Unknown(scope, reason) => Lookup::Unknown(self.at(scope), reason),
        }
    }

    fn search(self, name: &str, symbol: Option<&'a Symbol>, search: &mut Search<'a>) -> Lookup<'a> {
        let table = self.table();
        let hidden = table.hidden_declaration.map(|id| self.at(id));
        let unknown = |at: Self| {
            let cause = if at.class == Class::MissingInclude {
                "the include, which was not found,"
            } else {
                "the macro or template"
            };
            Lookup::Unknown(self, reason!("{cause} at {} may declare `{name}`", at.line_and_file()))
        };
        match symbol.map(|symbol| (symbol, &symbol.role)) {
            Some((_, Role::Unknown(reason))) => return Lookup::Unknown(self, reason.clone()),
            Some((_, Role::Import(at, remote))) => return self.at(*at).import(remote.lower(), true, search),
            Some((_, Role::Mentioned)) | None => {}
            Some((symbol, _)) => {
                return match hidden.filter(|at| at.class == Class::MissingInclude) {
                    Some(include) => unknown(include),
                    None => Lookup::Found(Entity::new(self, name, symbol)),
                };
            }
        }
        let mut result = hidden.filter(|_| intrinsic(name).is_none()).map_or(Lookup::Undeclared, unknown);
        for statement in table.whole_uses.iter().map(|&id| self.at(id)) {
            match (statement.import_whole(name, search), &result) {
                (Lookup::Undeclared, _) => {}
                (found @ Lookup::Found(_), _) if self.implies(statement) => return found,
                (Lookup::Found(new), Lookup::Found(old)) if new != *old => return Lookup::Unknown(self, differs(name)),
                (Lookup::Unknown(..), Lookup::Found(_) | Lookup::Library(_)) => {}
                (found, _) => result = found,
            }
        }
        match (result, symbol) {
            (Lookup::Undeclared, Some(symbol))
                if !(Attributes::PUBLIC | Attributes::PRIVATE).contains(symbol.attributes) =>
            {
                Lookup::Found(Entity::new(self, name, symbol))
            }
            (Lookup::Undeclared, _) => self.find_in_ancestor(name, search),
            (result, _) => result,
        }
    }

    /// A submodule sees its module, and a `module procedure` the dummies in its interface.
    fn find_in_ancestor(self, name: &str, search: &mut Search<'a>) -> Lookup<'a> {
        let unknown =
            || Lookup::Unknown(self, reason!("`{name}` may be declared in a submodule's parent or an interface"));
        if !matches!(self.first_word(), "module" | "submodule") {
            return Lookup::Undeclared;
        }
        match (self.first_word(), &names(self.text().lower()).take(4).collect::<Vec<_>>()[..]) {
            ("module", [_, "procedure", _]) => unknown(),
            ("submodule", [_, module, _]) => {
                match self.find_module(module).filter(|module| module.first_word() == "module") {
                    Some(module) => match module.find(name, search) {
                        Lookup::Unknown(_, reason) => Lookup::Unknown(self, reason),
                        found => found,
                    },
                    None => unknown(),
                }
            }
            ("submodule", _) => unknown(),
            _ => Lookup::Undeclared,
        }
    }

    pub(super) fn find_module(self, name: &str) -> Option<Self> {
        self.module_in_file(name).or_else(|| self.index.module(name))
    }

    /// A module with its directives and the bodies of its procedures.
    pub fn find_module_source(self, name: &str) -> Option<Self> {
        self.module_in_file(name).or_else(|| self.index.module_source(name))
    }

    /// The variable or constant that a name means in this statement.
    pub fn variable(self, name: &Fragment) -> Proof<Entity<'a>> {
        require!(self.macro_named(name).is_none(), "`{name}` is a macro");
        match self.lookup(name.lower()) {
            Lookup::Found(entity) if entity.is_data() => Ok(entity),
            Lookup::Unknown(_, reason) => Err(reason),
            Lookup::Undeclared if self.implicit_type(name.lower())?.is_some() => Ok(Entity::implicit(self, name)),
            Lookup::Undeclared => Err(reason!("`{name}` is not declared")),
            _ => Err(reason!("`{name}` is not a variable")),
        }
    }

    pub fn macro_named(self, name: &Fragment) -> Option<Macro> {
        let macros = &self.source().macros;
        if macros.is_empty() { None } else { macros.get(name.spelled()).copied() }
    }

    /// Whether it starts with a macro that makes it a comment or a directive.
    pub fn is_remark(self) -> bool {
        self.hidden && self.source().macros.get(split_word(self.text().spelled()).0) == Some(&Macro::Remark)
    }

    /// Whether a lower-case name means the intrinsic procedure in this statement.
    pub fn is_intrinsic(self, name: &str) -> bool {
        intrinsic(name).is_some()
            && match self.lookup(name) {
                Lookup::Undeclared => true,
                Lookup::Found(entity) => entity.has(Attributes::INTRINSIC) && entity.name.lower() == name,
                _ => false,
            }
    }

    /// Whether new code here can call these intrinsics. A module that was not found is taken not to redefine
    /// them: if it did, the compiler would reject the call.
    pub fn require_intrinsics(self, names: &[&str]) -> Proof<()> {
        for name in names {
            require!(
                self.is_intrinsic(name) || matches!(self.lookup(name), Lookup::Unknown(..)),
                "the intrinsic `{name}` is hidden"
            );
        }
        Ok(())
    }

    /// The type that IMPLICIT rules give a name here, with the scope of the rule; `None` under `implicit none`.
    pub(super) fn implicit_type(self, name: &str) -> Proof<Option<(Self, TypeSpec)>> {
        for scope in std::iter::successors(Some(self.scope()), |scope| scope.host()) {
            for statement in scope.table().implicits.iter().map(|&id| self.at(id)) {
                require!(scope.implies(statement), "implicit typing differs between preprocessor arms");
                match statement.syntax() {
                    Stmt::Implicit(rules) if rules.is_empty() => return Ok(None),
                    Stmt::Implicit(rules) => {
                        if let Some((spec, _)) = rules.iter().find(|(_, letters)| letters.contains(&name[..1])) {
                            return Ok(Some((scope, spec.clone())));
                        }
                    }
                    Stmt::Plain => {}
                    _ => return Err(reason!("line {} does not parse", statement.line())),
                }
            }
            if scope.parent().is_some_and(|parent| parent.opens(Construct::Interface)) {
                break;
            }
        }
        Ok(Some((self.scope(), TypeSpec::default_for(name))))
    }
}
