//! What a name with arguments calls.

use super::intrinsics::{Intrinsic, intrinsic};
use super::lookup::Lookup;
use super::node::Node;
use super::symbol::{Attributes, Role};
use crate::syntax::{Construct, Expr, ExprKind, Head};

#[derive(Clone)]
pub enum Callee<'a> {
    Intrinsic(Intrinsic),
    /// With its name in the library, such as `omp_get_thread_num`.
    Library(String),
    /// The headers of the procedures that it may be: several for a generic name.
    Procedures(Vec<Node<'a>>),
    Constructor,
    /// External, type-bound, a statement function, or perhaps an array of a module that was not found.
    Unknown,
}

impl Callee<'_> {
    pub fn is_intrinsic(&self) -> bool {
        matches!(self, Self::Intrinsic(_))
    }

    /// Whether it is the user's, and elemental whichever procedure it is.
    pub fn is_elemental_procedure(&self) -> bool {
        matches!(self, Self::Procedures(all) if all.iter().all(|each| each.has_prefix("elemental")))
    }

    /// Whether it is the user's, and any procedure that it may be is elemental.
    pub fn may_be_elemental(&self) -> bool {
        matches!(self, Self::Procedures(all) if all.iter().any(|each| each.has_prefix("elemental")))
    }

    /// Whether the user's code may run.
    pub fn is_procedure(&self) -> bool {
        matches!(self, Self::Procedures(_) | Self::Unknown)
    }
}

impl<'a> Node<'a> {
    /// What `call name` calls. An intrinsic function is no subroutine, so its name then means an external one.
    pub fn subroutine(self, name: &Expr) -> Callee<'a> {
        let is_function = |callee: &Callee| matches!(callee, Callee::Intrinsic(kind) if *kind != Intrinsic::Subroutine);
        self.callee(name, &[]).filter(|callee| !is_function(callee)).unwrap_or(Callee::Unknown)
    }

    /// What `name(...)` calls in this statement; `None` if it is an array element, a section or a substring.
    pub fn callee(self, name: &Expr, arguments: &[Expr]) -> Option<Callee<'a>> {
        if arguments.iter().any(|argument| matches!(argument.kind, ExprKind::Range(_))) {
            return None;
        }
        let Some(word) = name.name() else { return self.designator(name).is_err().then_some(Callee::Unknown) };
        // With a range of orders, the Bessel functions are not elemental.
        let is_range = arguments.len() > 2 && word.starts_with("bessel_");
        let or_intrinsic = || intrinsic(word).filter(|_| !is_range).map_or(Callee::Unknown, Callee::Intrinsic);
        Some(match self.lookup(word) {
            Lookup::Library(name) => Callee::Library(name),
            Lookup::Undeclared => or_intrinsic(),
            Lookup::Unknown(..) => Callee::Unknown,
            Lookup::Found(entity) => match &entity.symbol.role {
                Role::Procedure(at) if let Some(routine) = entity.scope.at(*at).openmp_routine() => {
                    Callee::Library(routine)
                }
                Role::Procedure(at) => Callee::Procedures(vec![entity.scope.at(*at)]),
                Role::Generic(blocks) if entity.symbol.also_type.is_none() && intrinsic(word).is_none() => {
                    specifics(entity.scope, blocks, arguments).map_or(Callee::Unknown, Callee::Procedures)
                }
                Role::Type(_) => Callee::Constructor,
                _ if entity.has(Attributes::INTRINSIC) && entity.scope.qualified_name() == "iso_c_binding" => {
                    Callee::Library(entity.name.lower().to_owned())
                }
                _ if entity.has(Attributes::INTRINSIC) && entity.name.lower() == word => or_intrinsic(),
                _ if entity.is_data() && entity.rank() != Ok(0) => return None,
                _ => Callee::Unknown,
            },
        })
    }
}

/// The specific procedures of a generic name that can take so many arguments, if all are known.
pub(super) fn specifics<'a>(scope: Node<'a>, blocks: &[usize], arguments: &[Expr]) -> Option<Vec<Node<'a>>> {
    let mut found = Vec::new();
    for item in blocks.iter().flat_map(|&block| scope.at(block).children()) {
        if item.opens(Construct::Procedure) {
            found.push(item);
        } else if item.head() == Head::Specification {
            for name in crate::source::words::names(item.text().lower()).skip_while(|&word| word != "procedure").skip(1)
            {
                found.push(scope.procedure_named(name)?);
            }
        }
    }
    found.retain(|procedure| procedure.header().is_none_or(|header| header.dummies.len() >= arguments.len()));
    (!found.is_empty()).then_some(found)
}
