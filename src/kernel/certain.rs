//! What every iteration of a DO loop is certain to read or write.

use crate::analysis::{Access, Mode};
use crate::sema::Node;
use crate::syntax::Head;

/// The statements and constructs of the loop's body that each iteration reaches.
fn certain_statements<'a>(header: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let leaves =
        move |node: Node| node.syntax().jumps() || node.first_reaching(node.id..node.id + 1, Node::stops).is_some();
    let reached = header.children().take_while(move |child| ![*child].into_iter().chain(child.inside()).any(leaves));
    reached.filter(move |child| header.implies(*child) && !child.needs_openmp)
}

/// Those of the assignments among them.
pub fn certain_accesses<'a>(header: Node<'a>) -> impl Iterator<Item = (Node<'a>, Access<'a>)> {
    certain_statements(header).filter(|node| node.head() == Head::Assignment).flat_map(|node| {
        // `merge` need not evaluate the operand that it does not choose.
        let is_lazy =
            node.mentions("merge") || node.text().lower().contains(".and.") || node.text().lower().contains(".or.");
        let is_certain = move |access: &Access| access.mode == Mode::Write || (access.mode == Mode::Read && !is_lazy);
        node.effects().accesses.iter().copied().filter(is_certain).map(move |access| (node, access))
    })
}
