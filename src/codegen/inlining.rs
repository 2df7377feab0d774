//! Writes inline directives.

use crate::analysis::written_before;
use crate::edit::Fix;
use crate::message::Proof;
use crate::sema::Node;
use crate::syntax::Stmt;

/// Gives a statement a directive in place of any that it has. A one-line IF becomes an IF construct.
pub fn annotate(fix: &mut Fix, statement: Node, word: &str) -> Proof<()> {
    let directive = format!("!dir$ {word}");
    for old in written_before(statement) {
        fix.delete(old);
    }
    match statement.syntax() {
        Stmt::If { .. } => fix.replace_action(statement, format!("{directive}\n{}", statement.action_text()))?,
        _ => fix.directive_before(statement, &directive),
    };
    Ok(())
}
