//! Cures the forms of `atomic` that the device lacks.

use itertools::Itertools;

use crate::codegen::{Declarations, Frame};
use crate::edit::{Fix, spliced};
use crate::kernel::Site;
use crate::message::{Proof, require};
use crate::omp::{ClauseKind, Leaf, Operator};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Node, Region};
use crate::source::Class;
use crate::syntax::{Category, Expr, ExprKind, Fragment, Stmt};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "device-atomic",
    summary: "Carries out `atomic compare`, and atomic sums of complex numbers",
    profile: Profile::Build,
    phase: Phase::Cure,
    defects: &[Defect::MissingAtomics],
    doc: include_str!("device_atomic.md"),
    unmet: Status::Error,
    checks: &[Check::Site(check)],
};

fn check(cx: &Context, site: &Site) -> Proof<()> {
    let atomics = site
        .regions()
        .filter(|region| region.has(Leaf::Atomic) && region.is_bound && region.is_on_device())
        .collect_vec();
    let forms = atomics.iter().map(|&atomic| Form::of(atomic)).collect_vec();
    let locked: Vec<_> = atomics
        .iter()
        .zip(&forms)
        .filter(|(_, form)| matches!(form, Form::Locked))
        .flat_map(|(&atomic, _)| shared_names(atomic))
        .collect();
    for (&atomic, form) in atomics.iter().zip(forms) {
        let at = atomic.node;
        // A lock excludes only those that take it.
        let form = if shared_names(atomic).any(|name| locked.contains(&name)) { Form::Locked } else { form };
        let mut fix = Fix::preparation();
        let message = match form {
            Form::Native => continue,
            Form::Locked => {
                fix.replace(at, "!$omp critical");
                match atomic.end_node() {
                    Some(end) => fix.replace(end, "!$omp end critical"),
                    None => fix.after_aligned(atomic.last_node(), at, "!$omp end critical"),
                };
                "replaced the `atomic` with a `critical`"
            }
            Form::Extremum(statement, target, function, value) => {
                at.require_intrinsics(&[function])?;
                fix.replace(at, "!$omp atomic update")
                    .replace(statement, format!("{target} = {function}({target}, {value})"));
                "replaced the `atomic compare` with an update"
            }
            Form::ComplexSum(statement, target, change) => {
                at.require_intrinsics(&["real", "aimag"])?;
                let name = format!("{}change", cx.prefix(atomic.ids()));
                let parts = [("re", "real"), ("im", "aimag")].map(|(part, take)| {
                    Operator::Add.atomic_update(&format!("{target}%{part}"), &format!("{take}({name})"))
                });
                let block = Frame::block(Declarations::default().variable("complex(8)", &name))
                    .first(format!("{name} = {change}"));
                atomic.directive_and_end().for_each(|directive| _ = fix.delete(directive));
                fix.replace(statement, block.around(parts.concat()));
                "added to the real and the imaginary part separately"
            }
        };
        atomic.require_bound()?;
        require!(at.is_compiled_with(atomic.last_node()), "the directive is under a condition of its own");
        fix.message = Some(message.into());
        fix.claim(atomic.ids());
        cx.propose(at, fix)?;
    }
    Ok(())
}

/// How an `atomic` can be carried out.
enum Form<'a> {
    Native,
    Locked,
    /// The statement, its variable, `max` or `min`, and the other integer.
    Extremum(Node<'a>, &'a Expr, &'static str, &'a Expr),
    /// The statement, its variable, and what it adds.
    ComplexSum(Node<'a>, &'a Expr, String),
}

impl<'a> Form<'a> {
    fn of(atomic: Region<'a>) -> Self {
        let only = statements(atomic).exactly_one().ok();
        if atomic.has_clause(ClauseKind::Compare) {
            return only.and_then(Self::extremum).unwrap_or(Self::Locked);
        }
        let is_wide = |node: Node| match node.syntax() {
            Stmt::Assignment { target, .. } => {
                node.type_of(target).is_ok_and(|own| own.category == Category::Complex && own.kind_value == Some(8))
            }
            _ => false,
        };
        if statements(atomic).any(is_wide) {
            only.and_then(Self::complex_sum).unwrap_or(Self::Locked)
        } else {
            Self::Native
        }
    }

    /// For `if (x < e) x = e` and its like.
    fn extremum(node: Node<'a>) -> Option<Self> {
        let Stmt::If { condition: Expr { kind: ExprKind::Binary(left, operator, right), .. }, .. } = node.syntax()
        else {
            return None;
        };
        let Stmt::Assignment { target, value } = node.syntax().action() else { return None };
        let [target_text, value_text, left, right] = [target, value, left, right].map(|expr| expr.text.compact());
        let is_swapped = [&left, &right] == [&value_text, &target_text];
        let raises = match operator.lower() {
            "<" | ".lt." => !is_swapped,
            ">" | ".gt." => is_swapped,
            _ => return None,
        };
        let is_integer = |expr| node.type_of(expr).is_ok_and(|own| own.category == Category::Integer);
        let is_plain =
            (is_swapped || [left, right] == [target_text, value_text]) && is_integer(target) && is_integer(value);
        is_plain.then_some(Self::Extremum(node, target, if raises { "max" } else { "min" }, value))
    }

    fn complex_sum(node: Node<'a>) -> Option<Self> {
        let Stmt::Assignment { target, value } = node.syntax() else { return None };
        let term =
            added_term(value, &target.text.compact()).filter(|_| !node.effects_of(target).may_have_side_effects())?;
        Some(Self::ComplexSum(node, target, spliced(&value.text, [(term.text.span(), "0".to_owned())])))
    }
}

/// The term of a sum that is the given variable, with a plus sign.
fn added_term<'e>(sum: &'e Expr, variable: &str) -> Option<&'e Expr> {
    match &sum.kind {
        ExprKind::Binary(left, operator, right) if matches!(operator.lower(), "+" | "-") => {
            added_term(left, variable).or_else(|| added_term(right, variable).filter(|_| operator.lower() == "+"))
        }
        _ => (sum.text.compact() == variable).then_some(sum),
    }
}

fn statements(atomic: Region<'_>) -> impl Iterator<Item = Node<'_>> {
    atomic.node.span_of(atomic.contents()).filter(|node| node.class == Class::Code)
}

/// The names that it may access atomically: those that it assigns to or copies, and that threads share.
fn shared_names(atomic: Region<'_>) -> impl Iterator<Item = &str> {
    statements(atomic).flat_map(move |node| {
        let sides = if let Stmt::Assignment { target, value } = node.syntax().action() {
            vec![target, value]
        } else {
            Vec::new()
        };
        sides
            .into_iter()
            .filter_map(Expr::base)
            .filter(move |name| !atomic.is_private_at(node, name))
            .map(Fragment::lower)
    })
}
