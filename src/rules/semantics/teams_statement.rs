//! Cures a `teams` region that holds one loop construct and other statements.

use crate::edit::Fix;
use crate::omp::Leaf;
use crate::rules::loops::into_one_arm;
use crate::rules::{Check, Context, FLANG_22, Rule};
use crate::sema::{Proof, Region};
use crate::syntax::{Construct, Head};
use crate::{Profile, Status};

pub static RULE: Rule = Rule {
    name: "teams-statement",
    summary: "Keeps flang from crashing on a statement beside a `distribute` loop",
    profile: Profile::Source,
    flang: FLANG_22,
    doc: include_str!("teams_statement.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, teams: Region) -> Proof<()> {
    if teams.directive.innermost() != Leaf::Teams || teams.target().is_none() || !teams.is_bound {
        return Ok(());
    }
    let is_unconditional = |inner: &Region| {
        inner
            .node
            .ancestors()
            .take_while(|outer| outer.id > teams.at)
            .all(|outer| outer.opens(Construct::Block) || outer.opens(Construct::Associate))
    };
    let loops: Vec<_> = teams
        .nested()
        .filter(|inner| inner.parent == Some(teams.at) && inner.has(Leaf::Distribute))
        .filter(is_unconditional)
        .collect();
    let [inner] = loops[..] else { return Ok(()) };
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
    inner.require_bound()?;
    if let Some(preparation) = into_one_arm(inner)? {
        return cx.propose(inner.node, preparation);
    }
    let once = format!("{}once", cx.prefix(inner.ids()));
    let mut fix = Fix::new("put the loop construct in a loop of one iteration");
    fix.before(inner.node, format!("block\ninteger :: {once}\ndo {once} = 1, 1"));
    fix.after_aligned(inner.node.at(inner.last), inner.node, "end do\nend block").claim(teams.ids());
    cx.propose(inner.node, fix)
}
