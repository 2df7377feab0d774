//! Defined operators and assignments: calls of the user's code that no name shows.

use rustc_hash::FxHashSet;

use super::callee::{Callee, specifics};
use super::intrinsics::{Intrinsic, library_prefixes};
use super::node::Node;
use super::types::{OperatorClass, operator_class};
use crate::message::{Proof, reason, require};
use crate::source::words::names;
use crate::syntax::Category::{self, Character, Derived, Logical, Polymorphic};
use crate::syntax::{Construct, Expr, ExprKind, Head, Stmt};

const ASSIGNMENT: &str = "assignment(=)";
const SYNONYMS: [[&str; 2]; 6] =
    [["==", ".eq."], ["/=", ".ne."], ["<", ".lt."], ["<=", ".le."], [">", ".gt."], [">=", ".ge."]];

impl<'a> Node<'a> {
    /// The procedures that an operator may call, or with a value, the assignment of that to `expr`: none if they are
    /// unknown, and `None` if Fortran defines it for such operands.
    pub fn defined_operation(self, expr: &Expr, assigned: Option<&Expr>) -> Option<Vec<Self>> {
        match (&expr.kind, assigned) {
            (_, Some(value)) => self.assignment(expr, value),
            (ExprKind::Unary(operator, operand), _) => self.operation(operator.lower(), &[operand]),
            (ExprKind::Binary(left, operator, right), _) => self.operation(operator.lower(), &[left, right]),
            _ => None,
        }
    }

    /// The procedures that an operator may call, if they are known, and all elemental and pure.
    pub fn elemental_operation(self, expr: &Expr) -> Option<Vec<Self>> {
        let is_elemental = |procedure: &Self| procedure.has_prefix("elemental") && procedure.is_pure();
        self.defined_operation(expr, None)
            .filter(|specifics| !specifics.is_empty() && specifics.iter().all(is_elemental))
    }

    fn operation(self, operator: &str, operands: &[&Expr]) -> Option<Vec<Self>> {
        let mut categories = operands.iter().filter_map(|operand| self.operand_category(operand));
        if operator_class(operator).is_some_and(|class| categories.all(|category| class.takes(category))) {
            return None;
        }
        let spellings =
            SYNONYMS.iter().find(|pair| pair.contains(&operator)).map_or(&[operator][..], |pair| pair).to_vec();
        let specifics = spellings.iter().map(|spelling| self.overloads(&format!("operator({spelling})")));
        Some(specifics.collect::<Proof<Vec<_>>>().unwrap_or_default().concat())
    }

    /// A finaliser counts as an unknown procedure.
    fn assignment(self, target: &Expr, value: &Expr) -> Option<Vec<Self>> {
        let assigned = self.designator(target).ok()?.last().entity.clone();
        let category = assigned.category().ok()?;
        let specifics = if matches!(category, Derived | Polymorphic) {
            let definition = assigned.derived_type().ok().flatten();
            let definition = definition.filter(|own| own.type_lifecycle().is_ok_and(|life| !life.finaliser));
            definition.and_then(|definition| self.assignments_to(definition).ok())
        } else {
            let converts = |given: Category| given == category || (given.is_numeric() && category.is_numeric());
            self.operand_category(value).filter(|&given| !converts(given))?;
            self.overloads(ASSIGNMENT).ok()
        };
        match specifics {
            Some(specifics) if specifics.is_empty() => None,
            _ => Some(specifics.unwrap_or_default()),
        }
    }

    /// Checks that `=` has no meaning of the user's in this statement, for a derived type or a part of it.
    pub fn require_intrinsic_assignment(self, definition: Self) -> Proof<()> {
        require!(self.assignments_to(definition)?.is_empty(), "a defined assignment may apply");
        Ok(())
    }

    fn assignments_to(self, definition: Self) -> Proof<Vec<Self>> {
        let mut specifics = self.overloads(ASSIGNMENT)?;
        if !specifics.is_empty() && !definition.type_lifecycle()?.allocatables {
            let parts = definition.constituent_types()?;
            // A type may be known from both its source and its `.mod` file, so names are compared.
            let is_part = |own: Self| parts.iter().any(|part| part.qualified_name() == own.qualified_name());
            specifics.retain(|procedure| {
                let target = procedure.dummies().first().map(|name| procedure.variable(name)?.derived_type());
                target.and_then(Result::ok).is_none_or(|own| own.is_some_and(is_part))
            });
        }
        Ok(specifics)
    }

    /// `None` if it is not known, or is the result of an operation, which answers for itself.
    fn operand_category(self, expr: &Expr) -> Option<Category> {
        match &expr.kind {
            ExprKind::Literal(category) => Some(*category),
            ExprKind::Paren(inner) | ExprKind::Keyword(_, inner) => self.operand_category(inner),
            ExprKind::Array(_, items) | ExprKind::ImpliedDo(items, _) => self.operand_category(items.first()?),
            ExprKind::Apply(name, arguments) => match self.callee(name, arguments) {
                None => self.designator(expr).ok()?.last().entity.category().ok(),
                Some(Callee::Procedures(_) | Callee::Constructor) => self.type_of(expr).ok().map(|own| own.category),
                Some(Callee::Intrinsic(Intrinsic::Elemental | Intrinsic::Transformational)) => {
                    let passes_it_on = name.text.lower() != "transfer";
                    self.operand_category(arguments.first()?).filter(|&own| own == Derived && passes_it_on)
                }
                _ => None,
            },
            ExprKind::Name | ExprKind::Member(..) => self.designator(expr).ok()?.last().entity.category().ok(),
            _ => None,
        }
    }

    /// The procedures that any scope in reach gives to a generic specification, such as `operator(+)`.
    fn overloads(self, generic: &str) -> Proof<Vec<Self>> {
        let keyword = generic.split('(').next().unwrap_or_default();
        let names_it = |node: &Self| node.text().lower().contains(keyword) && node.text().compact().contains(generic);
        let unclear = |node: Self| reason!("{} may define `{generic}`", node.line_and_file());
        let mut pending: Vec<_> = std::iter::successors(Some(self.scope()), |scope| scope.host()).collect();
        let (mut modules, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(scope) = pending.pop() {
            if scope.first_word() == "submodule" {
                let ancestors: Vec<_> = names(scope.text().lower()).skip(1).collect();
                let parent = if let [module, _] = ancestors[..] { scope.find_module(module) } else { None };
                let parent = parent.ok_or_else(|| unclear(scope))?;
                pending.extend(modules.insert(ancestors[0]).then_some(parent));
            }
            for statement in scope.children().take_while(|statement| statement.head() != Head::Contains) {
                let generics =
                    [statement].into_iter().chain(statement.inside().filter(|_| statement.opens(Construct::Type)));
                for generic in generics.filter(names_it) {
                    found.extend(generic.specifics_of_overload(scope).ok_or_else(|| unclear(generic))?);
                }
                if statement.first_word() == "use"
                    && let Stmt::Use(import) = statement.syntax()
                    && let name = import.module.lower()
                    && library_prefixes(name).is_none()
                {
                    let module = statement.find_module(name);
                    let is_listed = statement.mentions("only") && !names_it(&statement);
                    require!(module.is_some() || is_listed, "module `{name}` was not found");
                    pending.extend(module.filter(|_| modules.insert(name)));
                }
            }
        }
        Ok(found)
    }

    /// For a statement that names a generic specification: the procedures that it adds, if they are known.
    fn specifics_of_overload(self, scope: Self) -> Option<Vec<Self>> {
        let text = self.text().compact();
        match (self.first_word(), text.rsplit_once(")=>")) {
            _ if self.opens(Construct::Interface) => specifics(scope, &[self.id], &[]),
            ("generic", Some((_, listed))) => {
                let definition = self.parent().filter(|parent| parent.opens(Construct::Type));
                let specific = |name| match definition {
                    Some(definition) => definition.binding(name).map(|binding| binding.procedure),
                    None => scope.procedure_named(name),
                };
                names(listed).map(specific).collect()
            }
            (_, renamed) => renamed.is_none().then(Vec::new),
        }
    }
}

impl OperatorClass {
    fn takes(self, category: Category) -> bool {
        match self {
            Self::Arithmetic => category.is_numeric(),
            Self::Comparison => category.is_numeric() || category == Character,
            Self::Logic => category == Logical,
            Self::Concatenation => category == Character,
        }
    }
}
