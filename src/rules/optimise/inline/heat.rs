//! Which calls lie on an error path, and which hand over a thread's own arrays.

use crate::analysis::Edge;
use crate::kernel::Site;

use crate::sema::{Attributes, Node};
use crate::syntax::{Category, Construct, Head, Stmt};

/// Whether the call is conditional, and either it or its branch does I/O or ends the program.
pub fn is_cold(site: &Site, edge: &Edge) -> bool {
    let statement = edge.statement;
    let within = statement.ancestors().take_while(|outer| outer.id > site.anchor.id);
    let steps = [statement].into_iter().chain(within.clone()).zip(within);
    let mut choices =
        steps.filter(|(_, outer)| outer.opens(Construct::If) || outer.opens(Construct::Select)).peekable();
    let is_conditional = choices.peek().is_some() || matches!(statement.syntax(), Stmt::If { .. });
    (is_conditional && reports(edge)) || choices.any(|(inner, outer)| branch_of(inner, outer).any(leaves_or_reports))
}

/// The statements of the branch of an IF or SELECT that holds one of them.
fn branch_of<'a>(member: Node<'a>, construct: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let is_branch = |node: &Node| node.head() == Head::Branch;
    let start =
        construct.children().take_while(|node| node.id < member.id).filter(is_branch).last().unwrap_or(construct);
    construct.outermost(start.id + 1..construct.last().id).take_while(move |node| !is_branch(node))
}

fn leaves_or_reports(statement: Node) -> bool {
    always_stops_or_writes(statement) || (statement.first_word() == "call" && statement.edges().iter().any(reports))
}

fn reports(edge: &Edge) -> bool {
    edge.target().is_some_and(|callee| callee.children().any(always_stops_or_writes))
}

fn always_stops_or_writes(statement: Node) -> bool {
    match statement.syntax() {
        Stmt::Call { callee, .. } => callee.name().is_some_and(|name| ["abort", "exit"].contains(&name)),
        Stmt::Stop { .. } | Stmt::Io(_) => true,
        _ if statement.opens(Construct::Block) => statement.children().any(always_stops_or_writes),
        _ => statement.stands_for_stop(),
    }
}

/// Whether an argument is an array or a structure that could live in registers if the call were inlined.
/// A procedure's dummy counts, since a kernel may pass it one.
pub fn passes_private_storage(site: &Site, edge: &Edge) -> bool {
    let at = edge.statement;
    let object = edge.name.name().is_none().then_some(edge.name);
    edge.arguments.iter().map(|argument| argument.value()).chain(object).any(|argument| {
        let Some(entity) = argument.base().and_then(|name| at.variable(name).ok()) else { return false };
        let is_aggregate = entity.rank().is_ok_and(|rank| rank > 0) || entity.category() == Ok(Category::Derived);
        let is_own_dummy = entity.has(Attributes::DUMMY) && entity.scope == site.anchor;
        is_aggregate
            && !entity.has(Attributes::POINTER | Attributes::ALLOCATABLE)
            && (argument.base().is_some_and(|name| site.is_private(at, name))
                || (is_own_dummy && at.is_scalar(argument) == Ok(false)))
    })
}
