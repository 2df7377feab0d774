//! Cures a `parallel` that goes wrong when its `if` is false.

use crate::edit::Fix;
use crate::omp::Leaf;
use crate::rules::clauses::{parallel_condition, remove_clause};
use crate::rules::{Check, Context, FLANG_22, Rule};
use crate::sema::{Proof, Region, reason, require};
use crate::{Profile, Status};

pub static RULE: Rule = Rule {
    name: "parallel-if",
    summary: "Turns the `if` of a `parallel` into a number of threads",
    profile: Profile::Source,
    flang: FLANG_22,
    doc: include_str!("parallel_if.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

/// What the device runtime takes on AMD GPUs when no clause says, and as many teams as fill a large one.
const DEFAULTS: [(&str, u32); 2] = [("num_threads", 256), ("num_teams", 1024)];

fn check(cx: &Context, region: Region) -> Proof<()> {
    let Some(clause) = parallel_condition(region).filter(|_| region.is_on_device()) else { return Ok(()) };
    region.require_bound()?;
    let at = region.node;
    let condition = clause.expr().ok_or_else(|| reason!("the condition in `{}` does not parse", clause.text))?;
    at.require_intrinsics(&["merge", "int"])?;
    require!(
        !at.effects_of(&condition).calls.iter().any(|call| call.callee.may_have_side_effects()),
        "the condition calls a procedure that is not known to be pure"
    );
    let mut fix = Fix::new(format!("replaced `{}` with a number of threads", clause.text));
    let is_for_all = clause.modifier().is_none();
    match is_for_all && region.has(Leaf::Target) {
        true => _ = fix.splice(at, clause.text.span(), format!("if(target: {condition})")),
        false => remove_clause(&mut fix, at, clause),
    }
    // The host runs one team unless it is asked for more.
    let limits_teams =
        is_for_all && region.has(Leaf::Teams) && (!region.has(Leaf::Target) || region.has_clause("num_teams"));
    for (name, default) in DEFAULTS.into_iter().take(if limits_teams { 2 } else { 1 }) {
        match region.directive.clause(name).and_then(|given| given.items().pop()) {
            Some(count) => fix.splice(at, count.span(), format!("merge(int({count}), 1, {condition})")),
            None => fix.add_clause(at, format!("{name}(merge({default}, 1, {condition}))")),
        };
    }
    fix.claim(region.ids());
    cx.propose(at, fix)
}
