//! Computes `mod` and `modulo` of reals in place, as flang calls the runtime for both.

use indoc::formatdoc;

use super::code::Code;
use super::need::{Need, header_parts};
use super::placement::{Rest, is_out_of_reach, place};
use super::reach::is_constant;
use super::runtime_call::report;
use crate::rules::{Check, Context, FLANG_22, Rule};
use crate::sema::{Node, Proof, reason};
use crate::syntax::{Category, Expr, ExprKind, Head, Stmt, argument};
use crate::{Profile, Status};

pub static RULE: Rule = Rule {
    name: "real-modulo",
    summary: "Computes `mod` and `modulo` of reals exactly, without the runtime",
    profile: Profile::Source,
    flang: FLANG_22,
    doc: include_str!("real_modulo.md"),
    unmet: Status::Declined,
    checks: &[Check::Statement(check)],
};

pub fn is_real_remainder(at: Node, expr: &Expr) -> bool {
    let ExprKind::Apply(function, _) = &expr.kind else { return false };
    function.name().is_some_and(|name| matches!(name, "mod" | "modulo" | "amod" | "dmod") && at.is_intrinsic(name))
        && at.type_of(expr).is_ok_and(|own| own.category == Category::Real)
        && !is_constant(at, expr)
}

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
        let mut code = Code::new(cx, node);
        let replacements = calls.iter().map(|call| Ok((call.text.span(), code.remainder(call)?)));
        let fix = replacements.collect::<Proof<_>>().and_then(|replacements| {
            place(&code, Rest::Statement(replacements, Vec::new()), in_action, format!("expanded `{first}`"))
        });
        if let Err(why) = fix.and_then(|fix| cx.propose(node, fix)) {
            report(cx, node, Need::Runtime, &format!("`{first}`"), &format!("it was not rewritten, as {}", why.0));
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

impl Code<'_> {
    /// Binary long division. Each subtraction is of numbers within a factor of two, and so is exact.
    fn remainder(&mut self, call: &Expr) -> Proof<String> {
        let unclear = || reason!("the arguments of `{call}` are not understood");
        let ExprKind::Apply(function, arguments) = &call.kind else { return Err(unclear()) };
        let (dividend, divisor) = argument(arguments, 0, "a").zip(argument(arguments, 1, "p")).ok_or_else(unclear)?;
        let own = self.type_of(call)?;
        let (a, p) = (self.keep("a", &own, dividend.text.spelled())?, self.keep("p", &own, divisor.text.spelled())?);
        let (rest, step) = (self.keep("r", &own, &format!("abs({a})"))?, self.keep("s", &own, &format!("abs({p})"))?);
        let (is_finite, signed) = match function.text.lower() {
            "modulo" => (
                format!(" .and. {step} <= huge({step})"),
                format!(
                    "if ({rest} /= 0 .and. ({a} < 0 .neqv. {p} < 0)) {rest} = abs({p}) - {rest}\n{rest} = sign({rest}, {p})"
                ),
            ),
            _ => (String::new(), format!("{rest} = sign({rest}, {a})")),
        };
        self.line(formatdoc! {"
            if ({rest} <= huge({rest}) .and. {step} > 0{is_finite}) then
            do while ({rest} - {step} >= {step})
            {step} = 2*{step}
            end do
            do while ({rest} >= abs({p}))
            if ({rest} >= {step}) {rest} = {rest} - {step}
            {step} = {step}/2
            end do
            {signed}
            else
            {rest} = ({rest} - {rest})*{step}/{step}
            end if"});
        Ok(rest)
    }
}
