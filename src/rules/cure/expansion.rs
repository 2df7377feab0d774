//! Replaces scalar references in a statement with code that computes them before it.

use crate::analysis::{Need, header_parts};
use crate::codegen::{Rest, Scalariser, is_out_of_reach, place};
use crate::message::{Proof, reason};
use crate::rules::context::Context;
use crate::rules::lint::report;
use crate::sema::Node;
use crate::syntax::{Expr, ExprKind, Head, Stmt};

/// Reports the first reference as a call of the runtime if it cannot.
pub fn expand<'a>(
    cx: &Context,
    node: Node<'a>,
    is_wanted: &dyn Fn(&Expr) -> bool,
    write_out: fn(&mut Scalariser<'a>, &Expr) -> Proof<String>,
) {
    if node.head() == Head::Specification || is_out_of_reach(node) {
        return;
    }
    for (statement, in_action) in [(node.syntax(), false), (node.syntax().action(), true)] {
        let parts = match statement {
            Stmt::Assignment { target, value } if node.designator(target).is_ok() => vec![target, value],
            Stmt::Call { arguments, .. } => arguments.iter().collect(),
            Stmt::Association(pairs) => pairs.iter().map(|(_, selector)| selector).collect(),
            _ => header_parts(statement),
        };
        let mut calls = Vec::new();
        let is_wanted = |expr: &Expr| is_wanted(expr) && node.is_scalar(expr) == Ok(true);
        parts.into_iter().for_each(|part| find_outermost(part, &is_wanted, &mut calls));
        let Some(first) = calls.first() else { continue };
        let mut code = Scalariser::new(cx, node);
        let replacements = calls.iter().map(|call| Ok((call.text.span(), write_out(&mut code, call)?)));
        let fix = replacements.collect::<Proof<_>>().and_then(|replacements| {
            place(cx, &code, Rest::Statement(replacements, Vec::new()), in_action, format!("expanded `{first}`"))
        });
        if let Err(why) = fix.and_then(|fix| cx.propose(node, fix)) {
            report(cx, node, Need::Runtime, &format!("`{first}`"), reason!("it was not rewritten, as {}", why));
        }
        break;
    }
}

/// Those in arrays and implied DOs wait until `array-syntax` has made loops of them.
fn find_outermost<'e>(expr: &'e Expr, is_wanted: &dyn Fn(&Expr) -> bool, found: &mut Vec<&'e Expr>) {
    if is_wanted(expr) {
        found.push(expr);
    } else if !matches!(expr.kind, ExprKind::ImpliedDo(..)) {
        expr.children().into_iter().for_each(|part| find_outermost(part, is_wanted, found));
    }
}
