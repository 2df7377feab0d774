//! What can have happened to a record before a directive maps one of its components.

use crate::omp::Leaf;
use crate::sema::{Attributes, Entity, Node};
use crate::syntax::{Construct, Expr, Head, Stmt};

/// Whether a variable may be on the device already. It cannot be if nothing but kernels ever maps it.
pub fn may_be_resident(variable: &Entity) -> bool {
    let name = variable.name.lower();
    let may_map_it = |node: Node| match node.region() {
        Some(region) => [Leaf::TargetData, Leaf::Transfer, Leaf::DeclareTarget].iter().any(|&leaf| region.has(leaf)),
        None if node.is_in_kernel() => false,
        None => is_unknown(node) || matches!(node.syntax(), Stmt::Association(_)) || passes_on(node, name),
    };
    !variable.is_local()
        || variable.has(Attributes::POINTER | Attributes::TARGET)
        || variable.scope.unit().inside().any(|node| node.hidden || node.mentions(name) && may_map_it(node))
}

/// Whether `code` always runs before the directive, and nothing between them can change the components.
pub fn still_holds(code: &str, directive: Node, components: &[&Expr]) -> bool {
    let used: Vec<_> = components.iter().flat_map(|component| directive.effects_of(component).accesses).collect();
    let may_change = |node: Node| {
        if node.is_in_kernel() {
            return false;
        }
        let effects = node.effects();
        let mut written = effects.writes();
        let is_naming = matches!(node.syntax(), Stmt::Association(_));
        node.label.is_some()
            || is_unknown(node)
            || matches!(node.syntax().action(), Stmt::Allocation(_) | Stmt::PointerAssignment { .. })
            || effects.calls_procedure()
            || !is_naming && written.any(|write| used.iter().any(|access| access.name.lower() == write.name.lower()))
    };
    let mut earlier = directive.span_of(directive.unit().id + 1..directive.id).rev();
    let end = earlier.find(|node| node.ends(code) || node.head() == Head::Branch || may_change(*node));
    let Some(end) = end.filter(|end| end.ends(code) && directive.implies(*end)) else { return false };
    let mut repeated =
        directive.ancestors().filter(|outer| outer.id > end.id && outer.opens(Construct::Do)).flat_map(Node::inside);
    let start = end.at(end.id + 1 - code.lines().count());
    directive.ancestors().any(|outer| Some(outer) == start.parent()) && !repeated.any(may_change)
}

fn is_unknown(statement: Node) -> bool {
    statement.syntax().is_opaque() && statement.head() != Head::Specification
}

/// Whether a statement hands a variable, or a part of it, to a procedure.
fn passes_on(statement: Node, name: &str) -> bool {
    statement.effects().calls.iter().filter(|call| call.is_procedure()).any(|call| {
        let mut bases = call.arguments.iter().chain([call.name]).filter_map(|argument| argument.value().base());
        bases.any(|base| base.lower() == name)
    })
}
