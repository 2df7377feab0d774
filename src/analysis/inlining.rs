//! Where flang honours `!dir$ inline`, `forceinline` and `noinline`.

use super::calls::Edge;
use super::effects::CallKind;
use crate::message::{Proof, require};
use crate::omp::Leaf;
use crate::sema::Node;
use crate::sema::intrinsics::Intrinsic;
use crate::syntax::{Construct, Stmt};

pub const FORCEINLINE: &str = "forceinline";
pub const NOINLINE: &str = "noinline";

/// The inline directives just before a statement.
pub fn written_before(statement: Node) -> impl Iterator<Item = Node> {
    statement.compiler_directives().filter(|line| matches!(line.first_word(), "inline" | FORCEINLINE | NOINLINE))
}

/// The inline directives on the DO loops around a statement. Where one reaches a call, it overrides the call's own.
pub fn written_around(statement: Node) -> impl Iterator<Item = Node> {
    statement.ancestors().filter(|outer| outer.opens(Construct::Do)).flat_map(written_before)
}

/// Whether a directive surely keeps a call out of line.
pub fn is_kept_out_of_line(edge: &Edge) -> bool {
    let statement = edge.statement;
    let mut written = written_before(statement).peekable();
    written.peek().is_some()
        && written.all(|line| line.first_word() == NOINLINE && statement.implies(line))
        && written_around(statement).all(|line| line.first_word() == NOINLINE)
        && !matches!(statement.syntax(), Stmt::If { .. })
        && !statement.starts_block()
        && require_reachable(edge).is_ok()
}

/// Checks that a directive on the statement, or on the action of a one-line IF, would reach the call.
pub fn require_reachable(edge: &Edge) -> Proof<()> {
    let (statement, name) = (edge.statement, edge.name);

    let is_in_action = name.text.span().start >= statement.action_text().span().start;
    let takes_directive = match statement.syntax().action() {
        Stmt::Call { .. } => edge.reference.is_none(),
        action => matches!(action, Stmt::Assignment { .. }) && is_in_action,
    };
    require!(
        takes_directive,
        "at line {}, `{name}` is not in an assignment, so flang takes no directive for it",
        statement.line()
    );
    let is_atomic = statement.enclosing_regions().next().is_some_and(|region| region.has(Leaf::Atomic));
    require!(
        !is_atomic && !statement.is_masked(),
        "no directive may stand before line {}, in `atomic`, WHERE or FORALL",
        statement.line()
    );
    let is_in_reach = edge.reference.is_none() || is_scalar_arithmetic(statement);
    require!(
        is_in_reach,
        "at line {}, flang passes no directive to `{name}` among arrays or derived types",
        statement.line()
    );
    let ends_loop = statement.parent().is_some_and(|outer| outer.last() == statement);
    require!(!ends_loop, "line {} ends a labelled DO loop", statement.line());
    Ok(())
}

/// flang follows the operands of an assignment's two sides, which leads into no temporary and no array expression.
fn is_scalar_arithmetic(statement: Node) -> bool {
    let Stmt::Assignment { target, .. } = statement.syntax().action() else { return false };
    let returns_number = |function: &Node| {
        let result = function.header().and_then(|header| function.variable(header.result.as_ref()?).ok());
        result.is_some_and(|result| result.rank() == Ok(0) && result.is_number())
    };
    statement.is_scalar(target) != Ok(false)
        && statement.effects().calls.iter().all(|call| match &call.kind {
            CallKind::Procedure { .. } => statement.candidates(call).iter().all(returns_number),
            kind => !matches!(kind, CallKind::Intrinsic(Intrinsic::Transformational) | CallKind::Constructor),
        })
}
