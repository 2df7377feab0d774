//! Declares a stand-in for a private variable in a BLOCK.

use itertools::Itertools;

use crate::codegen::generator::Generator;
use crate::message::{Proof, require};
use crate::omp::Leaf;
use crate::sema::{Attributes, Entity, Node, Redeclaration, Region};
use crate::syntax::{Construct, Fragment, Head};

/// How to declare, in a BLOCK at `at`, a variable that can stand in for `name`, without help from
/// the Fortran runtime. A scalar of a derived type takes its default values each time the BLOCK starts.
pub fn local_copy<'a>(cx: &Generator, at: Node<'a>, name: &Fragment) -> Proof<(Entity<'a>, Redeclaration)> {
    require!(!name.lower().starts_with('/'), "`{name}` is a common block");
    let entity = at.variable(name)?;
    let mut inner = at.regions_in(at.id..at.region().map_or(at.last().id, |region| region.last));
    let transforms_it = |region: Region| region.has(Leaf::Transform) && region.may_write(name.lower());
    require!(!inner.any(transforms_it), "flang crashes on a BLOCK's `{name}` in a transformed loop");
    require!(!entity.has(Attributes::EQUIVALENCE), "`{name}` is in an EQUIVALENCE");
    require!(!entity.has(Attributes::NAMELIST), "`{name}` is in a namelist");
    let functions = at.unit().fact(|| StatementFunctions::of(at.unit()));
    require!(!functions.0.iter().any(|&id| at.at(id).mentions(name.lower())), "a statement function may use `{name}`");
    let declaration = entity.redeclare(at, cx.spelling())?;
    let lifecycle = entity.lifecycle()?;
    require!(!lifecycle.finaliser, "the type of `{name}` has a finaliser");
    require!(!lifecycle.allocatables, "the type of `{name}` has allocatable components");
    let needs_runtime = (lifecycle.default_values || lifecycle.pointers) && entity.rank()? > 0;
    require!(!needs_runtime, "the elements of `{name}` have default values or pointer components");
    Ok((entity, declaration))
}

/// For an array of run-time size: declares an automatic array with the bounds of a given one. That needs a dynamic
/// stack, so it is only for clauses that cannot be carried out otherwise.
pub fn automatic(at: Node, name: &Fragment, cx: &Generator) -> Proof<impl Fn(&str) -> Redeclaration + use<>> {
    let entity = at.variable(name)?;
    let (rank, type_text) = (entity.rank()?, entity.type_text(at, cx.spelling())?);
    let is_special =
        entity.has(Attributes::POINTER | Attributes::OPTIONAL | Attributes::TARGET | Attributes::EQUIVALENCE);
    require!(rank > 0 && !is_special && entity.derived_type()?.is_none(), "`{name}` is not a plain array");
    let manages_it = |node: Node| node.mentions(name.lower()) && node.text().lower().contains("allocate");
    require!(
        !at.region().is_some_and(|region| at.span_of(region.contents()).any(manages_it)),
        "the construct manages the allocation of `{name}`"
    );
    at.require_intrinsics(&["lbound", "ubound"])?;
    Ok(move |like: &str| {
        let bounds =
            (1..=rank).map(|dimension| format!("lbound({like}, {dimension}):ubound({like}, {dimension})")).join(", ");
        Redeclaration { type_text: type_text.clone(), shape: format!("({bounds})") }
    })
}

/// A statement function keeps using the outer variable, whatever a BLOCK declares.
struct StatementFunctions(Vec<usize>);

impl StatementFunctions {
    fn of(unit: Node) -> Self {
        let leading = unit
            .children()
            .take_while(|child| !matches!(child.head(), Head::Action | Head::Open(Construct::Do | Construct::If)));
        let assignments = leading.filter(|child| child.head() == Head::Assignment);
        Self(assignments.take_while(|node| node.is_statement_function()).map(|function| function.id).collect())
    }
}

/// Checks that `=` copies a variable, and calls none of the user's code.
pub fn require_assignable(at: Node, variable: &Entity) -> Proof<()> {
    variable.derived_type()?.map_or(Ok(()), |definition| at.require_intrinsic_assignment(definition))
}
