//! Cures a `teams` or `target` region that holds one loop construct and other statements.

use itertools::Itertools;

use super::team_code::race;
use crate::codegen::{Declarations, Frame, into_one_arm};
use crate::edit::Fix;
use crate::message::Proof;
use crate::omp::Leaf;
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::syntax::{Construct, Head};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "teams-statement",
    summary: "Keeps flang from crashing on a statement beside a loop construct, or running it on every thread",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::StatementBesideLoop, Defect::TeamCodeOnAllThreads],
    doc: include_str!("teams_statement.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check_teams), Check::Region(check_target)],
};

const CURE: &str = "put the loop construct in a loop of one iteration";

fn check_teams(cx: &Context, teams: Region) -> Proof<()> {
    if teams.directive.innermost() != Leaf::Teams || teams.target().is_none() || !teams.is_bound {
        return Ok(());
    }
    let Some(inner) = only_construct(teams, Leaf::Distribute) else { return Ok(()) };
    let mut beside = teams.node.span_of(teams.contents()).filter(|node| !inner.ids().contains(&node.id));
    if !beside.any(|node| {
        node.region().is_some()
            || matches!(
                node.head(),
                Head::Assignment | Head::Action | Head::Open(Construct::Do | Construct::If | Construct::Select)
            ) && node.first_word() != "continue"
    }) {
        return Ok(());
    }
    put_in_loop(cx, teams, inner, Fix::new(CURE))
}

fn check_target(cx: &Context, target: Region) -> Proof<()> {
    let inner = (target.directive.leaves == [Leaf::Target]).then(|| only_construct(target, Leaf::Parallel)).flatten();
    let is_one_loop = |parallel: &Region| {
        target.nested().all(|other| parallel.ids().contains(&other.at))
            && (parallel.has(Leaf::Do) || only_construct(*parallel, Leaf::Do).is_some())
    };
    if let Some(inner) = inner.filter(is_one_loop)
        && let Some(fault) = race(target)
    {
        fault.cure(cx, target, CURE, |fix| put_in_loop(cx, target, inner, fix));
    }
    Ok(())
}

/// The one construct of a kind that a region always runs, and runs once.
fn only_construct(region: Region<'_>, leaf: Leaf) -> Option<Region<'_>> {
    let is_unconditional = |inner: &Region| {
        let mut around = inner.node.ancestors().take_while(|outer| outer.id > region.at);
        around.all(|outer| outer.opens(Construct::Block) || outer.opens(Construct::Associate))
    };
    let children = region.nested().filter(|inner| inner.parent == Some(region.at) && inner.has(leaf));
    children.filter(is_unconditional).exactly_one().ok()
}

fn put_in_loop(cx: &Context, outer: Region, inner: Region, mut fix: Fix) -> Proof<()> {
    inner.require_bound()?;
    if let Some(preparation) = into_one_arm(inner)? {
        return cx.propose(inner.node, preparation);
    }
    let once = format!("{}once", cx.prefix(inner.ids()));
    let block = Frame::block(Declarations::default().variable("integer", &once));
    fix.enclose(inner.node, inner.last_node(), &block.holding(Frame::repeat(format!("do {once} = 1, 1"))))
        .claim(outer.ids());
    cx.propose(inner.node, fix)
}
