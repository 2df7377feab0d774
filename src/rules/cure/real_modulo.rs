//! Computes `mod` and `modulo` of reals in place, as flang calls the runtime for both.

use crate::analysis::{Need, header_parts, is_real_remainder};
use crate::codegen::{Rest, Scalariser, is_out_of_reach, place};
use crate::message::{Proof, reason};
use crate::rules::context::Context;
use crate::rules::lint::report;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Node;
use crate::syntax::{Expr, ExprKind, Head, Stmt};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "real-modulo",
    summary: "Computes `mod` and `modulo` of reals exactly, without the runtime",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::NoRuntime],
    doc: include_str!("real_modulo.md"),
    unmet: Status::Declined,
    checks: &[Check::Statement(check)],
};

fn check(cx: &Context, node: Node) -> Proof<()> {
    if !node.text().lower().contains("mod") || node.head() == Head::Specification || is_out_of_reach(node) {
        return Ok(());
    }
    for (statement, in_action) in [(node.syntax(), false), (node.syntax().action(), true)] {
        let parts = match statement {
            Stmt::Assignment { target, value } if node.designator(target).is_ok() => vec![target, value],
            Stmt::Call { arguments, .. } => arguments.iter().collect(),
            Stmt::Association(pairs) => pairs.iter().map(|(_, selector)| selector).collect(),
            _ => header_parts(statement),
        };
        let mut calls = Vec::new();
        parts.into_iter().for_each(|part| find_outermost(node, part, &mut calls));
        let Some(first) = calls.first() else { continue };
        let mut code = Scalariser::new(cx, node);
        let replacements = calls.iter().map(|call| Ok((call.text.span(), code.remainder(call)?)));
        let fix = replacements.collect::<Proof<_>>().and_then(|replacements| {
            place(cx, &code, Rest::Statement(replacements, Vec::new()), in_action, format!("expanded `{first}`"))
        });
        if let Err(why) = fix.and_then(|fix| cx.propose(node, fix)) {
            report(cx, node, Need::Runtime, &format!("`{first}`"), reason!("it was not rewritten, as {}", why));
        }
        break;
    }
    Ok(())
}

/// Those in arrays and implied DOs wait until `array-syntax` has made loops of them.
fn find_outermost<'e>(at: Node, expr: &'e Expr, found: &mut Vec<&'e Expr>) {
    if is_real_remainder(at, expr) && at.is_scalar(expr) == Ok(true) {
        found.push(expr);
    } else if !matches!(expr.kind, ExprKind::ImpliedDo(..)) {
        expr.children().into_iter().for_each(|part| find_outermost(at, part, found));
    }
}
