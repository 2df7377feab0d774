//! Declares a stand-in for a private variable in a BLOCK.

use itertools::Itertools;

use crate::rules::Context;
use crate::sema::{Attributes, Entity, Node, Proof, Redeclaration, require};
use crate::syntax::{Construct, Expr, ExprKind, Fragment, Head, Stmt};

/// How to declare, in a BLOCK at `at`, a variable that can stand in for `name`, without help from
/// the Fortran runtime. A scalar of a derived type takes its default values each time the BLOCK starts.
pub fn local_copy<'a>(cx: &Context, at: Node<'a>, name: &Fragment) -> Proof<(Entity<'a>, Redeclaration)> {
    require!(!name.lower().starts_with('/'), "`{name}` is a common block");
    let entity = at.variable(name)?;
    require!(!entity.has(Attributes::EQUIVALENCE), "`{name}` is in an EQUIVALENCE");
    require!(!entity.has(Attributes::NAMELIST), "`{name}` is in a namelist");
    let functions = cx.per_unit(at.unit(), || StatementFunctions::of(at.unit()));
    require!(!functions.0.iter().any(|&id| at.at(id).mentions(name.lower())), "a statement function may use `{name}`");
    let declaration = entity.redeclare(at, cx.spelling())?;
    let lifecycle = entity.lifecycle()?;
    require!(!lifecycle.finaliser, "the type of `{name}` has a finaliser");
    require!(!lifecycle.allocatables, "the type of `{name}` has allocatable components");
    let needs_runtime = (lifecycle.default_values || lifecycle.pointers) && entity.rank()? > 0;
    require!(!needs_runtime, "the elements of `{name}` have default values or pointer components");
    Ok((entity, declaration))
}

/// A statement function keeps using the outer variable, whatever a BLOCK declares.
struct StatementFunctions(Vec<usize>);

impl StatementFunctions {
    fn of(unit: Node) -> Self {
        let is_function = |node: &Node| match node.syntax() {
            Stmt::Assignment { target: Expr { kind: ExprKind::Apply(function, arguments), .. }, .. } => {
                function.name().is_some() && node.callee(function, arguments).is_some()
            }
            _ => false,
        };
        let leading = unit
            .children()
            .take_while(|child| !matches!(child.head(), Head::Action | Head::Open(Construct::Do | Construct::If)));
        let assignments = leading.filter(|child| child.head() == Head::Assignment);
        Self(assignments.take_while(is_function).map(|function| function.id).collect())
    }
}

/// One line for each type, in order of first appearance.
pub fn declarations<'d>(variables: impl IntoIterator<Item = (String, &'d Redeclaration)>) -> String {
    let variables: Vec<_> = variables.into_iter().collect();
    let lines = variables.iter().map(|(_, declaration)| &declaration.type_text).unique().map(|type_text| {
        let alike = variables.iter().filter(|(_, declaration)| declaration.type_text == *type_text);
        format!(
            "{type_text} :: {}\n",
            alike.map(|(name, declaration)| format!("{name}{}", declaration.shape)).join(", ")
        )
    });
    lines.collect()
}

/// The start and the end of a BLOCK with these declarations; nothing if there are none.
pub fn block(declarations: &str) -> (String, &'static str) {
    if declarations.is_empty() { (String::new(), "") } else { (format!("block\n{declarations}"), "end block\n") }
}
