//! Makes the loop that runs along memory the one that neighbouring threads share.

use itertools::Itertools;

use crate::analysis::Stride;
use crate::codegen::{Declarations, Frame, into_one_arm};
use crate::edit::Fix;
use crate::kernel::{Loop, Nest};
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Node, Region};
use crate::source::words::mentions;
use crate::syntax::{Expr, ExprKind, Fragment, argument};
use crate::{Profile, Status, Variant};

pub static RULE: Rule = Rule {
    name: "loop-order",
    summary: "Orders and collapses loops so that neighbouring threads touch neighbouring memory",
    profile: Profile::Build,
    phase: Phase::Normalise,
    defects: &[],
    doc: include_str!("loop_order.md"),
    unmet: Status::Declined,
    checks: &[Check::Region(check)],
};

/// A wavefront's access with a wide stride takes at least this many times the cache lines of one with a stride of 1.
const WIDE_COST: usize = 8;
/// A loop this short stays in its thread, where LLVM unrolls it.
const SHORT_LOOP: i64 = 16;

fn check(cx: &Context, region: Region) -> Proof<()> {
    let is_wanted = region.target().is_some()
        && Nest::is_worksharing(region)
        && Nest::workers_of(region).is_ok_and(|workers| workers.threads)
        && cx.choice(region.node).variant != Some(Variant::AsWritten);
    let Some(nest) = is_wanted.then(|| Nest::of(region).ok()).flatten() else { return Ok(()) };
    let inner = std::iter::successors(nest.loops.last().copied(), |outer| outer.sole_content()?.as_loop()).skip(1);
    let loops = nest.loops.iter().copied().chain(inner).collect_vec();
    let last = nest.loops.len() - 1;
    if loops.len() == 1 {
        return Ok(());
    }
    let references = region.shared_references(nest.body.clone());
    // What is not known counts against a change.
    let cost = |this: &Loop, unknown| {
        references
            .strides(this.index())
            .map(|stride| match stride {
                Stride::Zero => 0,
                Stride::One => 1,
                Stride::Wide => WIDE_COST,
                Stride::Unknown => unknown,
            })
            .sum::<usize>()
    };
    let now = cost(&loops[last], 1);
    if now < WIDE_COST {
        return Ok(());
    }
    let is_long =
        |(depth, this): &(usize, &Loop)| *depth < last || this.constant_trips().is_none_or(|trips| trips > SHORT_LOOP);
    let candidates = loops.iter().enumerate().filter(|(depth, _)| *depth != last).filter(is_long);
    let is_contiguous =
        |this: &Loop| this.counter.step.is_none() && references.strides(this.index()).contains(&Stride::One);
    let costs = candidates.filter(|(_, this)| is_contiguous(this)).map(|(depth, this)| (cost(this, WIDE_COST), depth));
    let Some((_, best)) = costs.min().filter(|(cost, _)| 2 * cost <= now) else { return Ok(()) };
    require_any_order(&nest, &loops[..=best.max(last)])?;
    let mut fix =
        Fix::new(reason!("gave neighbouring values of `{}` to neighbouring threads", loops[best].counter.index));
    if best > last {
        loops[last + 1..=best].iter().try_for_each(|this| this.require_independent(region))?;
        if let Some(preparation) = collapse(cx, &nest, &loops[..=best], &mut fix)? {
            return cx.propose(region.node, preparation);
        }
    } else {
        let depth_in_memory = |this: &Loop| std::cmp::Reverse(position_in_memory(&nest, this.index()));
        let others = nest.loops.iter().enumerate().filter(|(depth, _)| *depth != best).map(|(_, this)| this);
        for (place, this) in
            nest.loops.iter().zip(others.sorted_by_key(|this| depth_in_memory(this)).chain([&loops[best]]))
        {
            fix.splice(place.header, control(place).span(), control(this).spelled());
        }
    }
    fix.claim(region.ids());
    cx.propose(region.node, fix)
}

/// Extends the directive over all the loops, or gives a fix that must land first.
fn collapse(cx: &Context, nest: &Nest, loops: &[Loop], fix: &mut Fix) -> Proof<Option<Fix>> {
    let (region, added) = (nest.region, &loops[nest.loops.len()..]);
    // The bounds are then evaluated even if an outer loop has no iterations.
    if let Some(this) = added.iter().find(|this| this.counter.bounds().any(|bound| may_trap(this.header, bound))) {
        return Err(reason!("a bound at line {} may divide by zero", this.header.line()));
    }
    let trips = Loop::constant_trips_of(loops);
    let may_overflow = trips.is_none_or(|trips| trips > i32::MAX.into());
    if let Some(kernel) = region.target().filter(|_| may_overflow) {
        kernel.require_bound()?;
        require!(kernel.at == region.at || !kernel.has_clause(ClauseKind::Defaultmap), "the kernel has `defaultmap`");
        if let Some(preparation) = into_one_arm(kernel)?.or(nest.with_end_dos()?) {
            return Ok(Some(preparation));
        }
        // flang counts collapsed iterations in the kind of the widest index.
        let (wide, first) = (format!("{}wide", cx.prefix(kernel.ids())), added[0].header);
        let block = Frame::block(Declarations::default().variable("integer(8)", &wide));
        fix.enclose(kernel.node, kernel.last_node(), &block).claim(kernel.ids());
        fix.enclose(first, first.last(), &Frame::repeat(format!("do {wide} = 1, 1")));
    }
    let text = format!("collapse({})", loops.len() + usize::from(may_overflow));
    match region.directive.clause(ClauseKind::Collapse) {
        Some(clause) => fix.splice(region.node, clause.text.span(), text),
        None => fix.add_clause(region.node, text),
    };
    Ok(None)
}

fn may_trap(at: Node, expr: &Expr) -> bool {
    let divisor = match &expr.kind {
        ExprKind::Binary(_, operator, right) if operator.lower() == "/" => Some(&**right),
        ExprKind::Binary(left, operator, right) if operator.lower() == "**" && at.integer(right).is_none() => {
            Some(&**left)
        }
        ExprKind::Apply(name, arguments) if matches!(name.name(), Some("mod" | "modulo")) => {
            argument(arguments, 1, "p")
        }
        _ => None,
    };
    divisor.is_some_and(|divisor| at.integer(divisor).is_none())
        || expr.children().into_iter().any(|child| may_trap(at, child))
}

/// `i = first, last, step`.
fn control(this: &Loop) -> Fragment {
    this.counter.index.text.up_to(&this.counter.step.as_ref().unwrap_or(&this.counter.last).text)
}

/// The sum of the dimensions in whose subscripts an index stands.
fn position_in_memory(nest: &Nest, index: &str) -> usize {
    let references =
        nest.statements().flat_map(|node| &node.effects().accesses).map(|access| access.designator.children());
    references.filter_map(|parts| parts.iter().rposition(|part| mentions(part.text.lower(), index))).sum()
}

fn require_any_order(nest: &Nest, loops: &[Loop]) -> Proof<()> {
    use ClauseKind::*;
    let region = nest.region;
    if let Some(kind) =
        [Ordered, Lastprivate, Linear, Schedule, DistSchedule].into_iter().find(|&kind| region.has_clause(kind))
    {
        return Err(reason!("`{kind}` depends on the order of the loops"));
    }
    require!(
        !region.has(Leaf::Simd) || region.constant(Safelen).is_none_or(|length| length == 1),
        "`safelen` depends on the order of the loops"
    );
    require!(
        !nest.shows_its_schedule() && !nest.may_ask_for_ids(),
        "the program can tell which thread runs an iteration"
    );
    require!(
        region.and_wrappers().any(|outer| outer.has(Leaf::Target)) || !region.has(Leaf::Simd),
        "`simd` leaves values in its indices"
    );
    require!(!nest.is_guarded(), "the loops are also compiled without the directive");
    for this in loops {
        let at = this.header;
        for bound in this.counter.bounds() {
            let effects = at.effects_of(bound);
            let is_fixed = effects.accesses.iter().all(|access| !region.may_write(access.name.lower()));
            require!(
                is_fixed && effects.calls_only_intrinsics(),
                "the bounds of the loop at line {} may change",
                at.line()
            );
            // flang sizes the grid from the collapsed bounds on the host.
            let is_on_host = || region.target().is_some_and(|kernel| kernel.agrees_with_host(at, bound));
            require!(
                at.id < nest.body.start || is_on_host(),
                "the host may have another value of `{bound}` at line {}",
                at.line()
            );
        }
        require!(at.compiler_directives().next().is_none(), "a directive belongs to the loop at line {}", at.line());
    }
    Ok(())
}
