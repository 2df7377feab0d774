//! Cures a `parallel` that goes wrong when its `if` is false.

use crate::codegen::{Declarations, Frame, Module, into_one_arm, remove_clause};
use crate::edit::Fix;
use crate::kernel::parallel_condition;
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "parallel-if",
    summary: "Turns the `if` of a `parallel` into a number of threads",
    profile: Profile::Source,
    phase: Phase::Normalise,
    defects: &[Defect::SwitchedOffParallel],
    doc: include_str!("parallel_if.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

/// What the device runtime takes on AMD GPUs when no clause says, and as many teams as fill a large one.
const DEFAULTS: [(ClauseKind, u32); 2] = [(ClauseKind::NumThreads, 256), (ClauseKind::NumTeams, 1024)];

fn check(cx: &Context, region: Region) -> Proof<()> {
    let Some(clause) = parallel_condition(region).filter(|_| region.is_on_device()) else { return Ok(()) };
    region.require_bound()?;
    let at = region.node;
    let condition = clause.expr().ok_or_else(|| reason!("the condition in `{}` does not parse", clause.text))?;
    at.require_intrinsics(&["merge", "int"])?;
    let mut fix = Fix::new(reason!("replaced `{}` with a number of threads", clause.text));
    let is_for_all = clause.construct().is_none();
    let is_for_target = is_for_all && region.has(Leaf::Target);
    // The host runs one team unless it is asked for more.
    let limits_teams =
        is_for_all && region.has(Leaf::Teams) && (!region.has(Leaf::Target) || region.has_clause(ClauseKind::NumTeams));
    let has_effects = at.effects_of(condition).may_have_side_effects();
    let (p, mut condition, mut set_up) = (cx.prefix(region.ids()), condition.to_string(), String::new());
    let mut locals = Declarations::default();
    if has_effects && region.has(Leaf::Target) {
        locals.variable("logical", format!("{p}is_parallel"));
        set_up = format!("{p}is_parallel = {condition}");
        condition = format!("{p}is_parallel");
    } else {
        require!(!(has_effects && limits_teams), "the condition calls a procedure that is not known to be pure");
    }
    match is_for_target {
        true => _ = fix.splice(at, clause.text.span(), format!("if(target: {condition})")),
        false => remove_clause(&mut fix, at, clause),
    }
    for (name, default) in DEFAULTS.into_iter().take(if limits_teams { 2 } else { 1 }) {
        let choice = |count: &str| format!("merge({count}, 1_4, {condition})");
        match region.directive.clause(name).and_then(|given| given.items().last()) {
            Some(count) => fix.splice(at, count.span(), choice(&format!("int({count}, 4)"))),
            // A procedure also runs on the host, and in kernels with any limit.
            None if region.target().is_none() && region.directive.leaves[0] == Leaf::Parallel => {
                locals.import(Module::OmpLib, &[(format!("{p}max_threads"), "omp_get_max_threads")]);
                fix.add_clause(at, format!("{name}({})", choice(&format!("int({p}max_threads(), 4)"))))
            }
            None => fix.add_clause(at, format!("{name}({})", choice(&format!("{default}_4")))),
        };
    }
    let block = Frame::block(&locals).first(set_up);
    if !block.is_empty() {
        if let Some(preparation) = into_one_arm(region)? {
            return cx.propose(at, preparation);
        }
        fix.enclose(at, region.last_node(), &block);
    }
    fix.claim(region.ids());
    cx.propose(at, fix)
}
