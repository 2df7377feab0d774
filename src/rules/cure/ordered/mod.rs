//! Cures ordered loops, whose order flang ignores on the device.

mod phases;
mod split;

use crate::codegen::{Dispatch, Order, remove_clause, serialise};
use crate::edit::Fix;
use crate::kernel::Nest;
use crate::message::{Proof, Reason, reason};
use crate::omp::{ClauseKind, Leaf, Share};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::{Defect, Profile, Status};
use phases::Phases;

pub static RULE: Rule = Rule {
    name: "ordered",
    summary: "Runs the `ordered` parts of a loop in order, and the rest in parallel",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::IgnoredOrder],
    doc: include_str!("ordered.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    if !is_pending(cx, region) {
        return Ok(());
    }
    let Err(why) = in_parallel(cx, region) else { return Ok(()) };
    let mut fix = without_ordered_directives(region, reason!("ran the ordered loop on one thread, because {}", why));
    if !region.has(Leaf::Parallel) {
        return cx.propose(region.node, serialise(cx, region, &[], fix)?);
    }
    region.require_bound()?;
    // An `ordered` region in a procedure needs the clause.
    let may_call = || {
        region.node.span_of(region.contents()).any(|node| node.syntax().is_opaque() || node.effects().calls_procedure())
    };
    for clause in &region.directive.clauses {
        if clause.kind == ClauseKind::NumThreads
            || (clause.kind == ClauseKind::Ordered && (clause.arguments.is_some() || !may_call()))
        {
            remove_clause(&mut fix, region.node, clause);
        }
    }
    fix.add_clause(region.node, "num_threads(1_4)").claim(region.ids());
    cx.propose(region.node, fix)
}

/// Whether the construct is an ordered loop that this rule has yet to rewrite.
pub fn is_pending(cx: &Context, region: Region) -> bool {
    let Some(clause) = region.directive.clause(ClauseKind::Ordered).filter(|_| region.has(Leaf::Do)) else {
        return false;
    };
    RULE.is_chosen(cx.settings)
        && region.is_on_device()
        && !(region.has_one_thread() && clause.arguments.is_none() && ordered_directives(region).next().is_none())
}

/// Tries the forms that keep more than one thread, from the fastest down.
fn in_parallel(cx: &Context, region: Region) -> Proof<()> {
    let nest = Nest::of(region)?;
    let phases = Phases::of(cx, &nest);
    let is_cyclic = nest.static_share(ClauseKind::Schedule).is_none_or(|share| share == Share::Chunks("1".into()));
    let asks_for_ids = nest.asks_for_ids().is_some();
    // The program may rely on the order of one thread's iterations, or on which thread it is.
    let is_pinned = !is_cyclic
        && (nest.shows_its_schedule() || phases.as_ref().is_ok_and(|phases| phases.require_independent(true).is_err()));
    let dispatch = |how: Reason, order| {
        cx.propose(region.node, Dispatch::new(cx, &nest)?.plan(without_ordered_directives(region, how), &order)?)
    };
    let phases = match phases {
        Ok(phases) if !is_pinned => phases,
        Err(why) if !is_pinned && !asks_for_ids => return Err(why),
        Err(_) if is_cyclic => {
            return dispatch(
                "had the threads take turns at whole iterations".into(),
                Order::InTurns(nest.body.clone()),
            );
        }
        _ => {
            return dispatch(
                "ran the iterations one by one, on the threads that the schedule names".into(),
                Order::OneByOne,
            );
        }
    };
    let split = without_ordered_directives(region, "split the loop into parallel kernels and one that runs in order");
    split::propose(cx, &nest, &phases, split).or_else(|why| {
        dispatch(
            reason!("had the threads take turns at the ordered part; it is not split, because {}", why),
            Order::InTurns(phases.ordered()),
        )
    })
}

/// The `ordered` directives that bind to the loop.
fn ordered_directives(region: Region) -> impl Iterator<Item = Region> + Clone {
    let binds_to_it = move |inner: &Region| {
        inner.and_ancestors().find(|outer| outer.has(Leaf::Do)).is_some_and(|own| own.at == region.at)
    };
    region.nested().filter(|inner| inner.has(Leaf::Ordered)).filter(binds_to_it)
}

fn without_ordered_directives(region: Region, message: impl Into<Reason>) -> Fix {
    let mut fix = Fix::new(message);
    for directive in ordered_directives(region).flat_map(Region::directive_and_end) {
        fix.delete(directive);
    }
    fix
}
