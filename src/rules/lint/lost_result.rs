//! Finds mistakes that throw away what a kernel has computed.

use itertools::Itertools;

use crate::analysis::Cause;
use crate::kernel::Site;
use crate::message::{Proof, reason};
use crate::omp::{ClauseKind, MapType};
use crate::rules::context::Context;
use crate::rules::cure::mapping::resident_record::first_at_risk;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Node, Region};
use crate::syntax::{Fragment, Locality, Stmt};
use crate::{Profile, Status};

pub static RULE: Rule = Rule {
    name: "lost-result",
    summary: "Warns of a result that never reaches the host",
    profile: Profile::Source,
    phase: Phase::Lint,
    defects: &[],
    doc: include_str!("lost_result.md"),
    unmet: Status::Warning,
    checks: &[Check::Site(check)],
};

fn check(cx: &Context, site: &Site) -> Proof<()> {
    if let Some(kernel) = site.kernel().filter(|kernel| kernel.is_bound && !cx.is_follow_up) {
        unmapped_results(cx, kernel);
        if !cx.is_build() || kernel.has_clause(ClauseKind::Nowait) || kernel.has_clause(ClauseKind::Depend) {
            mapped_twice(cx, kernel);
        }
    }
    if !cx.is_build() {
        needs_build(cx, site);
    }
    if let Stmt::DoConcurrent(header) = site.anchor.syntax() {
        for (_, name) in header.locals.iter().filter(|(locality, _)| matches!(locality, Locality::Reduce(_))) {
            let advice = "build with `offlift wrap` or `offlift rewrite`, or write an OpenMP loop";
            cx.remark(site.anchor, Status::Error, reason!("flang loses the reduction over `{name}`; {advice}"));
        }
    }
    Ok(())
}

/// Only a combined construct maps its results. Under a separate `target`, they go into the kernel's own copy.
fn unmapped_results(cx: &Context, kernel: Region) {
    for inner in kernel.nested() {
        let results =
            [ClauseKind::Reduction, ClauseKind::Lastprivate].into_iter().flat_map(|kind| inner.directive.items(kind));
        for name in results {
            let is_copy = inner.node.copies(&name).first().is_some_and(|copy| copy.cause == Cause::Value);
            let mut elsewhere = kernel.node.span_of(kernel.contents()).filter(|node| !inner.ids().contains(&node.id));
            if is_copy
                && !kernel.directive.lists_in(&ClauseKind::PRIVATISING, name.lower())
                && !elsewhere.any(|node| node.reads(name.lower()))
            {
                cx.warn_now(
                    inner.node,
                    reason!("the host never gets `{name}`; add `map(tofrom: {name})` at line {}", kernel.node.line()),
                );
            }
        }
    }
}

/// Data that one directive maps twice is copied back only as the first clause says.
fn mapped_twice(cx: &Context, kernel: Region) {
    let (procedure, mut dummies) = (kernel.node.unit(), Vec::new());
    for map in kernel.directive().maps() {
        let is_fetched = matches!(map.map_type, MapType::From | MapType::ToFrom);
        let named = map
            .clause
            .items()
            .iter()
            .filter_map(|item| procedure.dummies().iter().find_position(|dummy| dummy.lower() == item.base_name()));
        dummies.extend(named.map(|(position, dummy)| (position, dummy, is_fetched)));
    }
    let Some(name) = procedure.unit_name().filter(|_| !dummies.iter().map(|dummy| dummy.2).all_equal()) else { return };
    let calls =
        procedure.at(0).mentions_of(name.lower()).flat_map(Node::edges).filter(|edge| edge.target() == Some(procedure));
    for call in calls {
        let actual = |&(position, dummy, _): &(usize, &Fragment, bool)| {
            call.actual(position, dummy.lower()).map(|given| given.text.compact())
        };
        let mut pairs =
            dummies.iter().filter(|dummy| dummy.2).cartesian_product(dummies.iter().filter(|dummy| !dummy.2));
        if let Some((result, input)) = pairs
            .find(|(result, input)| result.0 != input.0 && actual(result).is_some() && actual(result) == actual(input))
        {
            cx.warn_now(
                kernel.node,
                reason!(
                    "line {} passes the same data as `{}` and `{}`, so the result may not come back; pass a copy",
                    call.statement.line(),
                    result.1,
                    input.1
                ),
            );
        }
    }
}

/// What flang silently gets wrong, and only the build profile cures.
fn needs_build(cx: &Context, site: &Site) {
    const ADVICE: &str = "build with `offlift wrap` or `offlift rewrite`";
    if let Some(name) = site.kernel().and_then(first_at_risk) {
        let trouble = format!("if `{name}` is on the device already, the launch overwrites it there");
        cx.remark(site.anchor, Status::Warning, reason!("{trouble}; {ADVICE}"));
    }
    for region in site.regions().filter(|region| region.is_on_device() && !region.node.is_host_only()) {
        let trouble = match region.reduced_record() {
            Some(name) => format!("flang gets the reduction over `{name}` wrong"),
            None if region.directive.is_critical() => "threads lose their updates in this `critical`".to_owned(),
            None => continue,
        };
        cx.remark(region.node, Status::Warning, reason!("{trouble}; {ADVICE}"));
    }
}
