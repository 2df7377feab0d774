//! Cures the miscompile of a procedure that is inlined twice with its arguments in exchanged roles.

mod target;

use itertools::Itertools;

use crate::analysis::{
    Conflict, Edge, NOINLINE, Tag, conflicts, is_kept_out_of_line, require_reachable, written_around,
};
use crate::codegen::annotate;
use crate::edit::Fix;
use crate::kernel::Site;
use crate::message::{Proof, Reason, listed, reason, require};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Node;
use crate::source::Class;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "exchanged-arguments",
    summary: "Prevents the miscompile of a procedure that is inlined twice with its arguments in exchanged roles",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::ExchangedArguments],
    doc: include_str!("exchanged_arguments.md"),
    unmet: Status::Error,
    checks: &[Check::Site(check)],
};

fn check(cx: &Context, site: &Site) -> Proof<()> {
    for conflict in conflicts(&cx.calls.touches, site.statements()) {
        let first = conflict.calls[0].statement;
        let cured = declare_target(cx, first, &conflict).or_else(|why| keep_out_of_line(cx, first, &conflict, &why));
        if let Err(why) = cured {
            let (name, variables) = (&conflict.name, listed(&conflict.variables));
            let fault =
                format!("flang miscompiles `{name}` because {variables} can reach it through different dummies");
            let advice =
                format!("declare the dummies of `{name}` TARGET, or compile it with `-mmlir -dummy-arg-tbaa=false`");
            cx.remark(first, Status::Error, reason!("{fault}, and {}; {advice}", why));
        }
    }
    Ok(())
}

fn declare_target(cx: &Context, first: Node, conflict: &Conflict) -> Proof<()> {
    let name = &conflict.name;
    require!(!conflict.tags.contains(&Tag::Global), "`{name}` also names that storage directly");
    let (_, id) = conflict
        .definition
        .filter(|&(file, _)| file == first.key().0)
        .ok_or_else(|| reason!("`{name}` is not in this file"))?;
    let dummies = conflict.tags.iter().filter_map(|tag| if let Tag::Dummy(name) = tag { Some(&**name) } else { None });
    cx.propose(first, target::cure(cx, first, first.at(id), &dummies.collect::<Vec<_>>())?)
}

fn keep_out_of_line(cx: &Context, first: Node, conflict: &Conflict, why: &Reason) -> Proof<()> {
    let exposed = conflict.calls.iter().filter(|edge| !is_kept_out_of_line(edge));
    exposed.clone().try_for_each(require_reachable)?;
    let variables = listed(&conflict.variables);
    let mut fix = Fix::new(reason!("kept the calls that exchange {variables} out of line, since {}", why));
    let overriding = exposed.clone().flat_map(|edge| written_around(edge.statement));
    for line in overriding.filter(|line| line.first_word() != NOINLINE).unique_by(|line| line.id) {
        fix.delete(line);
    }
    for statement in exposed.map(|edge| edge.statement).dedup() {
        annotate(&mut fix, statement, NOINLINE)?;
    }
    cx.propose(first, fix)
}

/// For a rewrite that makes LLVM optimise more: code that is right only by luck must be left as it is.
pub fn require_no_conflict(cx: &Context, at: Node, ids: std::ops::Range<usize>) -> Proof<()> {
    if cx.progress.cleared(&RULE)(at, ids.clone()) {
        return Ok(());
    }
    let statements = at.span_of(ids).filter(|node| node.class == Class::Code);
    match conflicts(&cx.calls.touches, statements).first() {
        Some(conflict) => Err(reason!("it could expose the miscompile of `{}`: see `{}`", conflict.name, RULE.name)),
        None => Ok(()),
    }
}

/// While this rule is off, nothing protects the callers further up, so a call that could take part must not be forced.
pub fn require_safe_to_force(cx: &Context, edge: &Edge) -> Proof<()> {
    let touches = if RULE.is_chosen(cx.settings) { Vec::new() } else { cx.calls.touches.of_call(edge, &[]) };
    for group in touches.iter().into_group_map_by(|touch| &touch.procedure).values() {
        let is_exposed = group.iter().any(|touch| touch.writes) && !group.iter().map(|touch| &touch.tag).all_equal();
        require!(!is_exposed, "with `{}` off, inlining it could expose a miscompile", RULE.name);
    }
    Ok(())
}
