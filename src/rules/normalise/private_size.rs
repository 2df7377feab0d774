//! Finds private arrays that need a dynamic stack, and applies `! offlift: bound`.

use itertools::Itertools;

use crate::codegen::{Declarations, Frame, into_one_arm};
use crate::edit::Fix;
use crate::message::{Proof, reason, require};
use crate::omp::ClauseKind;
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Node, Region};
use crate::source::words::split_word;
use crate::syntax::{Expr, ExprKind, Fragment, expression};
use crate::{Profile, Status};

pub static RULE: Rule = Rule {
    name: "private-size",
    summary: "Warns of a private array of run-time size, and fixes its size once you state a bound",
    profile: Profile::Source,
    phase: Phase::Normalise,
    defects: &[],
    doc: include_str!("private_size.md"),
    unmet: Status::Warning,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let Some(target) = region.target() else { return Ok(()) };
    for name in region.directive.items(ClauseKind::Private) {
        let Some(variable) = region.node.variable(&name).ok().filter(Entity::has_runtime_size) else { continue };
        let Some(bounds) = stated_bounds(region.node.unit(), &name) else {
            let example = vec!["8"; variable.rank()?].join(", ");
            cx.remark(region.node, Status::Warning, reason!("the private `{name}` needs a dynamic stack, which is slow and may overflow; state its largest bounds in a comment such as `! offlift: bound {name}({example})`"));
            continue;
        };
        return fix_size(cx, target, &name, &variable, &bounds)
            .map_err(|why| reason!("the bound for `{name}` cannot be applied: {}", why));
    }
    Ok(())
}

/// From `! offlift: bound a(8), b(0:2, 4)` anywhere in the unit.
fn stated_bounds(unit: Node, name: &Fragment) -> Option<Vec<Expr>> {
    let controls =
        unit.source().controls.iter().filter(|control| (unit.id..=unit.last().id).contains(&control.statement));
    let lists = controls
        .filter_map(|control| Some(split_word(&control.text)).filter(|(word, _)| *word == "bound"))
        .map(|(_, list)| Fragment::new(list));
    match expression(&lists.flat_map(|list| list.split(b',')).find(|item| item.base_name() == name.lower())?)?.kind {
        ExprKind::Apply(_, bounds) => Some(bounds),
        _ => None,
    }
}

/// Hides the array behind one of fixed size for the whole kernel, after a check on the host.
fn fix_size(cx: &Context, target: Region, name: &Fragment, variable: &Entity, bounds: &[Expr]) -> Proof<()> {
    let (at, p) = (target.node, cx.prefix(target.ids()));
    target.require_bound()?;
    at.require_understood(target.contents())?;
    require!(bounds.len() == variable.rank()?, "it has {} dimensions", variable.rank()?);
    at.require_intrinsics(&["lbound", "ubound", "allocated"])?;
    let mut fix = Fix::new(reason!("gave the private `{name}` a fixed size"));
    let actual: Vec<_> =
        (1..=bounds.len()).map(|dimension| [format!("{p}low{dimension}"), format!("{p}high{dimension}")]).collect();
    for node in at.span_of(target.contents()).filter(|node| node.mentions(name.lower()) && node.region().is_none()) {
        require!(
            node.enclosing_regions().any(|region| region.directive.lists(ClauseKind::Private, name.lower())),
            "line {} uses the shared array",
            node.line()
        );
        keep_to_actual_bounds(&mut fix, node, name, &actual)?;
    }
    let mut code = String::new();
    if variable.has(Attributes::ALLOCATABLE) {
        code += &format!("if (.not. allocated({name})) error stop 'offlift: {name} is not allocated'\n");
    }
    for (dimension, (bound, [low, high])) in bounds.iter().zip(&actual).enumerate() {
        let (least, most) = match &bound.kind {
            ExprKind::Range([Some(least), Some(most), None]) => (Some(&**least), &**most),
            _ => (None, bound),
        };
        require!(
            least.into_iter().chain([most]).all(|limit| at.integer(limit).is_some()),
            "`{bound}` is not a known constant"
        );
        code += &format!("{low} = lbound({name}, {0})\n{high} = ubound({name}, {0})\n", dimension + 1);
        let least = least.map_or("1".to_owned(), Expr::operand);
        code += &format!(
            "if ({low} < {least} .or. {high} > {most}) error stop 'offlift: {name} is larger than its stated bound'\n"
        );
    }
    if let Some(preparation) = into_one_arm(target)? {
        return cx.propose(at, preparation);
    }
    let attribute = if variable.has(Attributes::TARGET) { ", target" } else { "" };
    let type_text = variable.type_text(at, cx.spelling())? + attribute;
    let checked = Frame::block(Declarations::default().variables("integer", actual.iter().flatten())).first(code);
    let fixed =
        Frame::block(Declarations::default().variable(type_text, format!("{name}({})", bounds.iter().join(", "))));
    fix.enclose(at, target.last_node(), &checked.holding(fixed)).claim(target.ids());
    cx.propose(at, fix)
}

/// Writes the real bounds into each reference that would otherwise take in the whole of the larger array.
fn keep_to_actual_bounds(fix: &mut Fix, node: Node, name: &Fragment, actual: &[[String; 2]]) -> Proof<()> {
    let effects = node.effects();
    let is_it = |expr: &Expr| expr.base().is_some_and(|base| base.lower() == name.lower());
    for call in effects.calls.iter().filter(|call| call.arguments.iter().any(|argument| is_it(argument.value()))) {
        let sees_layout = match call.name.text.lower() {
            "lbound" | "ubound" | "allocated" | "is_contiguous" => true,
            _ => call.is_procedure() && actual.len() > 1,
        };
        require!(!sees_layout, "`{}` at line {} may see its bounds or layout", call.name, node.line());
    }
    require!(
        !matches!(node.syntax().action(), crate::syntax::Stmt::Allocation(_)),
        "line {} allocates it",
        node.line()
    );
    for access in effects.accesses.iter().filter(|access| is_it(access.designator)) {
        let designator = node.designator(access.designator)?;
        let Some(subscripts) = designator.parts[0].subscripts else {
            fix.splice(
                node,
                access.name.span(),
                format!("{name}({})", actual.iter().map(|ends| ends.join(":")).join(", ")),
            );
            continue;
        };
        for (subscript, ends) in subscripts.iter().zip(actual) {
            if let ExprKind::Range(parts) = &subscript.kind {
                let spelled = parts.iter().zip([Some(&ends[0]), Some(&ends[1]), None]);
                fix.splice(
                    node,
                    subscript.text.span(),
                    spelled
                        .filter_map(|(given, end)| given.as_ref().map(|expr| expr.to_string()).or(end.cloned()))
                        .join(":"),
                );
            }
        }
    }
    Ok(())
}
