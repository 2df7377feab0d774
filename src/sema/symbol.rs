//! Gathers what one scope's statements say about one name.

use bitflags::bitflags;

use super::node::Node;
use crate::message::{Reason, reason};
use crate::source::Class;
use crate::syntax::{Category, Construct, Declaration, Expr, Fragment, Head, Header, Stmt, TypeSpec};

bitflags! {
    /// Named as in Fortran, where it has a name for them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Attributes: u32 {
        const PARAMETER = 1;
        const ALLOCATABLE = 1 << 1;
        const POINTER = 1 << 2;
        const TARGET = 1 << 3;
        const CONTIGUOUS = 1 << 4;
        const SAVE = 1 << 5;
        const VOLATILE = 1 << 6;
        const ASYNCHRONOUS = 1 << 7;
        const OPTIONAL = 1 << 8;
        const VALUE = 1 << 9;
        const EXTERNAL = 1 << 10;
        const INTRINSIC = 1 << 11;
        const PUBLIC = 1 << 12;
        const PRIVATE = 1 << 13;
        const COMMON = 1 << 14;
        const EQUIVALENCE = 1 << 15;
        const NAMELIST = 1 << 16;
        const ENUMERATOR = 1 << 17;
        /// `intent(in)`; with `OUT`, `intent(inout)`.
        const IN = 1 << 18;
        const OUT = 1 << 19;
        const DUMMY = 1 << 20;
        const RESULT = 1 << 21;
        const PROTECTED = 1 << 22;
        /// A Cray pointer gives its address.
        const POINTEE = 1 << 23;
    }
}

#[derive(Clone, Debug, Default)]
pub enum Role {
    /// Only `public` or `private` is said of it here.
    #[default]
    Mentioned,
    /// A variable, a constant or a component; or an external function with only a type.
    Data,
    /// An associate name, with its selector.
    Alias(Expr),
    /// With the statement that opens its body or its interface body.
    Procedure(usize),
    /// An ENTRY of a module procedure, of which nothing is known.
    Entry,
    /// With its interface blocks.
    Generic(Vec<usize>),
    Type(usize),
    /// A type-bound procedure, with the statement that binds it.
    Binding(usize),
    /// With the `use` statement and the name in the module.
    Import(usize, Fragment),
    Unknown(Reason),
}

#[derive(Clone, Debug, Default)]
pub struct Symbol {
    pub role: Role,
    pub spelled: Option<Fragment>,
    pub type_spec: Option<TypeSpec>,
    pub dimensions: Option<Vec<Expr>>,
    pub length: Option<Fragment>,
    pub attributes: Attributes,
    /// A constant's value, or an initial one.
    pub value: Option<Expr>,
    /// The statements that declare it.
    pub declared_at: Vec<usize>,
    /// Its type parameters, bounds or value differ between preprocessor arms.
    pub varies: bool,
    /// For a generic name, the type that shares it.
    pub also_type: Option<usize>,
}

impl Symbol {
    pub(super) fn new(scope: Node, name: &str, statements: &[usize]) -> Option<Self> {
        let mut symbol = Self::default();
        for statement in statements.iter().map(|&id| scope.at(id)) {
            if let Err(reason) = symbol.learn(scope, name, statement) {
                return Some(Self { role: Role::Unknown(reason), ..symbol });
            }
        }
        if symbol.attributes.contains(Attributes::POINTEE) {
            symbol.role = Role::Unknown(reason!("a Cray pointer says where `{name}` is"));
        }
        (!matches!(symbol.role, Role::Mentioned) || !symbol.attributes.is_empty()).then_some(symbol)
    }

    fn learn(&mut self, scope: Node, name: &str, statement: Node) -> Result<(), Reason> {
        let unclear = || reason!("{} may declare `{name}`, and is not understood", statement.line_and_file());
        match (statement.head(), statement.first_word()) {
            _ if statement == scope => self.learn_from_opening(name, statement),
            (Head::Open(construct), _) => self.define(construct, statement),
            // A template call among the specifications is most often a directive about declared names.
            _ if statement.class == Class::Template && self.type_spec.is_some() => {}
            (_, "public") => self.attributes |= Attributes::PUBLIC,
            (_, "private") => self.attributes |= Attributes::PRIVATE,
            (_, "save" | "data" | "bind") => self.attributes |= Attributes::SAVE,
            (_, "equivalence") => self.attributes |= Attributes::EQUIVALENCE,
            (_, "namelist") => self.attributes |= Attributes::NAMELIST,
            (_, "entry") if statement.unit() != scope => self.role = Role::Entry,
            (_, "entry") => self.attributes |= Attributes::DUMMY,
            (_, "procedure" | "generic" | "final")
                if scope.opens(Construct::Type) && !statement.mentions("pointer") =>
            {
                if matches!(self.role, Role::Mentioned) {
                    self.role = Role::Binding(statement.id);
                }
            }
            _ => match statement.syntax() {
                Stmt::Declaration(declaration) => self.declare(scope, name, statement, declaration)?,
                Stmt::CrayPointers(pairs) => {
                    if let Some((_, pointee)) = pairs.iter().find(|(_, pointee)| pointee.name.lower() == name) {
                        self.attributes |= Attributes::POINTEE;
                        self.dimensions = pointee.dimensions.clone().or(self.dimensions.take());
                    } else if pairs.iter().any(|(pointer, _)| pointer.lower() == name) {
                        return Err(reason!("`{name}` is a Cray pointer"));
                    }
                }
                Stmt::Use(import) => {
                    if let Some((_, remote)) = import.names.iter().find(|(local, _)| local.lower() == name) {
                        let earlier = std::mem::replace(&mut self.role, Role::Import(statement.id, remote.clone()));
                        if matches!(earlier, Role::Data)
                            || matches!(earlier, Role::Import(at, _) if !statement.implies(scope.at(at)))
                        {
                            return Err(differs(name));
                        }
                    }
                }
                _ => return Err(unclear()),
            },
        }
        Ok(())
    }

    fn learn_from_opening(&mut self, name: &str, opening: Node) {
        match opening.syntax() {
            Stmt::Header(Header { dummies, result, type_spec, .. }) => {
                if dummies.iter().any(|dummy| dummy.lower() == name) {
                    (self.role, self.attributes) = (Role::Data, Attributes::DUMMY);
                } else if result.as_ref().is_some_and(|result| result.lower() == name) {
                    (self.role, self.attributes) = (Role::Data, Attributes::RESULT);
                    self.type_spec.clone_from(type_spec);
                }
            }
            Stmt::Association(pairs) => match pairs.iter().find(|(alias, _)| alias.lower() == name) {
                Some((_, selector)) if opening.opens(Construct::Associate) => self.role = Role::Alias(selector.clone()),
                Some(_) => {
                    self.role = Role::Unknown(reason!("the type or rank of `{name}` depends on a SELECT construct"))
                }
                None => {}
            },
            Stmt::Opaque if opening.opens(Construct::Procedure) => self.attributes |= Attributes::DUMMY,
            Stmt::Opaque => self.role = Role::Unknown(reason!("line {} does not parse", opening.line())),
            _ => {}
        }
    }

    fn define(&mut self, construct: Construct, statement: Node) {
        if let Some((prefix, _)) = statement.text().lower().split_once("::").filter(|_| construct == Construct::Type) {
            let access = prefix.split(',').map(|text| attribute(text.trim())).collect::<Attributes>();
            self.attributes |= access & (Attributes::PUBLIC | Attributes::PRIVATE);
        }
        match (&mut self.role, construct) {
            (Role::Generic(blocks), Construct::Interface) => blocks.push(statement.id),
            (Role::Generic(_), Construct::Type) => self.also_type = Some(statement.id),
            (Role::Generic(_), _) => {}
            (role, Construct::Interface) => {
                self.also_type = if let Role::Type(at) = role { Some(*at) } else { None };
                *role = Role::Generic(vec![statement.id]);
            }
            (Role::Type(_), _) => {
                self.role = Role::Unknown(differs(statement.unit_name().as_ref().map_or("", Fragment::lower)))
            }
            (role, Construct::Type) => *role = Role::Type(statement.id),
            (role, _) => *role = Role::Procedure(statement.id),
        }
    }

    fn declare(&mut self, scope: Node, name: &str, statement: Node, declaration: &Declaration) -> Result<(), Reason> {
        let Some(declarator) = declaration.declarators.iter().find(|declarator| declarator.name.lower() == name) else {
            return Ok(());
        };
        let attributes = declaration.attributes.iter().map(|text| attribute(text)).collect::<Attributes>();
        let dimensions = declarator.dimensions.as_ref().or(declaration.dimensions.as_ref());
        let storage = |attributes: Attributes| {
            attributes & (Attributes::PARAMETER | Attributes::ALLOCATABLE | Attributes::POINTER)
        };
        let agrees = match (&self.type_spec, &declaration.type_spec) {
            (Some(old), Some(new)) => {
                self.varies = true;
                (old.category, old.name.as_ref().map(Fragment::lower))
                    == (new.category, new.name.as_ref().map(Fragment::lower))
                    && self.dimensions.as_ref().map(Vec::len) == dimensions.map(Vec::len)
                    && storage(self.attributes) == storage(attributes)
            }
            (_, Some(_)) => !matches!(self.role, Role::Import(..)),
            (_, None) => self.declared_at.first().map_or(scope, |&first| scope.at(first)).implies(statement),
        };
        if !agrees {
            return Err(differs(name));
        }
        if matches!(self.role, Role::Mentioned) {
            self.role = Role::Data;
        }
        self.attributes |= attributes;
        if declaration.type_spec.as_ref().is_some_and(|spec| spec.category == Category::Procedure) {
            self.attributes |= Attributes::EXTERNAL;
        }
        self.spelled = Some(declarator.name.clone());
        self.declared_at.push(statement.id);
        self.type_spec = declaration.type_spec.clone().or(self.type_spec.take());
        self.dimensions = dimensions.cloned().or(self.dimensions.take());
        self.length = declarator.length.clone().or(self.length.take());
        self.value = declarator.value.clone().or(self.value.take());
        Ok(())
    }
}

pub(super) fn differs(name: &str) -> Reason {
    reason!("the declaration of `{name}` differs between preprocessor arms")
}

fn attribute(text: &str) -> Attributes {
    match text {
        "intent(in)" => Attributes::IN,
        "intent(out)" => Attributes::OUT,
        "intent(inout)" => Attributes::IN | Attributes::OUT,
        "enumerator" => Attributes::ENUMERATOR | Attributes::PARAMETER,
        _ => Attributes::from_name(&text.to_ascii_uppercase()).unwrap_or_default(),
    }
}
