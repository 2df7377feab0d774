//! How a construct's statements update its reduction variables.

use crate::message::{Proof, reason};
use crate::omp::{Clause, Operator};
use crate::sema::{Node, Region};
use crate::source::Class;
use crate::source::words::mentions;
use crate::syntax::{Expr, ExprKind, Fragment, Stmt};

impl Operator {
    pub fn of(clause: &Clause) -> Proof<Self> {
        clause
            .operator()
            .ok_or_else(|| reason!("the reduction `{}` has a modifier or an operator of the user's", clause.text))
    }

    /// For `h(j) = h(j) + x` and its like: the target, and the values to combine with it in turn.
    pub fn update_in<'a>(&self, node: Node<'a>, name: &str) -> Option<(&'a Expr, Vec<String>)> {
        let Stmt::Assignment { target, value } = node.syntax().action() else { return None };
        let is_target = |expr: &Expr| expr.text.compact() == target.text.compact();
        let operands = match &value.kind {
            ExprKind::Apply(function, arguments) if function.text.lower() == self.to_string() => {
                let others: Vec<_> =
                    arguments.iter().filter(|argument| !is_target(argument)).map(Expr::to_string).collect();
                let operand =
                    if others.len() == 1 { others.concat() } else { format!("{function}({})", others.join(", ")) };
                (others.len() + 1 == arguments.len()).then_some(vec![operand])?
            }
            ExprKind::Binary(left, own, right) if is_target(right) && own.lower() == self.to_string() => {
                vec![left.operand()]
            }
            _ => self.chain(node, target, value)?,
        };
        let is_alone = operands.iter().all(|operand| !mentions(&operand.to_ascii_lowercase(), name));
        (target.base()?.lower() == name && is_alone).then_some((target, operands))
    }

    /// The rest of a chain such as `h(j) + a - b` that the target starts. Terms of another type stay apart,
    /// since their own sum may overflow or round.
    fn chain(&self, node: Node, target: &Expr, value: &Expr) -> Option<Vec<String>> {
        let (mut first, mut terms) = (value, Vec::new());
        while let ExprKind::Binary(left, own, right) = &first.kind {
            (own.lower().parse() == Ok(*self)).then_some(())?;
            terms.insert(0, (own, &**right));
            first = left;
        }
        let (own, _) = terms.first().filter(|_| first.text.compact() == target.text.compact())?;
        let declared = |expr| node.type_of(expr).and_then(|own| own.declaration(node)).ok();
        let are_alike = terms.iter().all(|(_, term)| declared(term).is_some() && declared(term) == declared(target));
        if terms.len() > 1 && are_alike {
            let start = if own.lower() == "-" { own.span().start } else { own.span().end };
            return Some(vec![format!("({})", value.text.after(start - value.text.span().start))]);
        }
        let signed = |&(own, term): &(&Fragment, &Expr)| match own.lower() {
            "-" => format!("(- {})", term.operand()),
            _ => term.operand(),
        };
        Some(terms.iter().map(signed).collect())
    }
}

/// The reduction variables whose partial values a construct may use for more than to combine them with its
/// operator, each with its clause.
pub fn observed_reductions<'a>(region: Region<'a>) -> Vec<(&'a Clause, &'a Fragment)> {
    let is_observed = |(clause, item): &(&Clause, &Fragment)| {
        let (name, operator) = (item.base_name(), Operator::of(clause).ok());
        let mut users =
            region.node.span_of(region.contents()).filter(|node| node.class == Class::Code && node.mentions(name));
        users.any(|node| {
            let is_tested =
                matches!(node.syntax(), Stmt::If { condition, .. } if mentions(condition.text.lower(), name));
            is_tested || operator.as_ref().and_then(|operator| operator.update_in(node, name)).is_none()
        })
    };
    region.directive().reductions().filter(is_observed).collect()
}
