//! Replaces a construct's directive and leaves its contents as they are, inside BLOCKs with the private copies.

use super::prepare::into_one_arm;
use super::sharing::Sharing;
use crate::codegen::code::{Declarations, Frame};
use crate::codegen::generator::Generator;
use crate::edit::Fix;
use crate::kernel::{observed_reductions, require_known_clauses};
use crate::message::{Proof, require};
use crate::omp::{ClauseKind, Leaf, Operator};
use crate::sema::Region;
use crate::syntax::{Fragment, Stmt};

/// For `teams` and `parallel` without a loop: carries out the data-sharing clauses by hand.
pub fn share_by_hand(cx: &Generator, region: Region, fix: Fix) -> Proof<Fix> {
    let leaves = &region.directive.leaves;
    let is_plain = leaves.iter().all(|leaf| matches!(leaf, Leaf::Target | Leaf::Teams | Leaf::Parallel));
    require!(is_plain, "offlift cannot carry out the clauses of `{}`", region.directive.name);
    enclose(cx, region, leaves, fix, Frame::default(), |sharing| {
        region
            .directive
            .clauses_of(ClauseKind::Reduction)
            .try_for_each(|clause| sharing.reduce(clause, &mut Fix::preparation()))?;
        sharing.privatise(region.directive.items(ClauseKind::Private)).map(drop)
    })
}

/// Has one thread run the construct in order, which is a valid way to run any. `lastprivate`, `linear`
/// and most reductions then need no code. `also_copied` are variables that are first-private without a clause.
pub fn serialise(cx: &Generator, region: Region, also_copied: &[Fragment], fix: Fix) -> Proof<Fix> {
    let directive = region.directive();
    let is_result = |name: &Fragment| directive.lists_in(&[ClauseKind::Lastprivate, ClauseKind::Linear], name.lower());
    let is_shared_among_threads = (region.has(Leaf::Do) || region.has(Leaf::Sections)) && !region.has(Leaf::Parallel);
    let single_end = if region.has_clause(ClauseKind::Nowait) { "!$omp end single nowait" } else { "!$omp end single" };
    let around = if is_shared_among_threads { Frame::new("!$omp single", single_end) } else { Frame::default() };
    let leaves: &[Leaf] = if region.has(Leaf::Target) { &[Leaf::Target] } else { &[] };
    require!(
        region.has(Leaf::Target) || !region.has(Leaf::Teams) || region.wrapper().is_some(),
        "the `teams` construct is not all of its `target`"
    );
    require!(
        region.has(Leaf::Teams) || !region.has(Leaf::Distribute),
        "each team would run the whole `distribute` loop"
    );
    let starts_workers = region.has(Leaf::Parallel) || region.has(Leaf::Teams);
    require!(
        !(starts_workers && directive.privatises_by_default()),
        "its `default` clause privatises variables that it does not name"
    );
    enclose(cx, region, leaves, fix, around, |sharing| {
        for name in directive.items(ClauseKind::Firstprivate).iter().filter(|name| is_result(name)) {
            sharing.copies.copy_out(name, ".true.")?;
        }
        for (clause, name) in observed_reductions(region) {
            let is_scalar = region.node.variable(name).is_ok_and(|variable| variable.rank() == Ok(0));
            if is_scalar && sharing.copies.can_reduce(name, clause) {
                sharing.copies.reduce(name, &Operator::of(clause)?)?;
            } else {
                require_only_updated(region, name.base_name())?;
            }
        }
        also_copied.iter().try_for_each(|name| sharing.copies.copy_in(name))?;
        sharing
            .privatise(
                directive
                    .items(ClauseKind::Private)
                    .into_iter()
                    .chain(region.loop_indices().iter().cloned())
                    .filter(|name| !is_result(name)),
            )
            .map(drop)
    })
}

/// For a reduction variable that gets no copy: checks that its partial value flows into no other variable.
fn require_only_updated(region: Region, name: &str) -> Proof<()> {
    for node in region.node.span_of(region.contents()).filter(|node| node.reads(name)) {
        let is_update = match node.syntax().action() {
            Stmt::Assignment { target, .. } => target.base().is_some_and(|base| base.lower() == name),
            other => matches!(other, Stmt::Call { .. } | Stmt::If { .. }),
        };
        require!(is_update, "line {} uses a partial result of the reduction over `{name}`", node.line());
    }
    Ok(())
}

fn enclose<'a>(
    cx: &Generator,
    region: Region<'a>,
    leaves: &[Leaf],
    mut fix: Fix,
    inside: Frame,
    share: impl FnOnce(&mut Sharing<'_, 'a>) -> Proof<()>,
) -> Proof<Fix> {
    region.require_bound()?;
    require_known_clauses(region)?;
    region.node.require_understood(region.contents())?;
    let prefix = cx.prefix(region.ids());
    let mut sharing = Sharing::new(cx, region, leaves, &prefix)?;
    share(&mut sharing)?;
    if let Some(preparation) = into_one_arm(region)? {
        return Ok(preparation);
    }
    let frame = sharing.frame().holding(inside).holding(sharing.copies.frame(&Declarations::default(), ""));
    fix.replace(region.node, frame.open());
    match region.end_node() {
        Some(end) => fix.replace(end, frame.close()),
        None => fix.after_aligned(region.last_node(), region.node, frame.close()),
    };
    fix.claim(region.ids());
    Ok(fix)
}
