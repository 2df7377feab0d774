//! Replaces a worksharing loop with a grid-stride loop.

use crate::codegen::{Dispatch, Order};
use crate::edit::Fix;
use crate::kernel::Nest;
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::cure::require_no_conflict;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Node, Region};
use crate::syntax::{Category, Head, Stmt};
use crate::{Profile, Status, Variant};

pub static RULE: Rule = Rule {
    name: "grid-loop",
    summary: "Replaces a worksharing loop with a grid-stride loop, so that locals can live in registers",
    profile: Profile::Build,
    phase: Phase::Optimise,
    defects: &[],
    doc: include_str!("grid_loop.md"),
    unmet: Status::Declined,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let variant = cx.choice(region.node).variant;
    let shares_among_threads = region.has(Leaf::Do) || region.has(Leaf::Loop);
    if !shares_among_threads || region.target().is_none() || variant.is_some_and(|variant| variant < Variant::Grid) {
        return Ok(());
    }
    require!(!cx.settings.compiler.is_unoptimised, "the build does not optimise");
    let nest = Nest::of(region)?;
    if variant.is_none() && !pays(&nest) {
        return Ok(());
    }
    require!(region.directive.clause(ClauseKind::Ordered).is_none(), "the loop is ordered");
    if let Some(asking) = nest.asks_for_ids() {
        return Err(reason!("line {} asks about teams or threads, whose number would change", asking.line()));
    }
    require_no_conflict(cx, region.node, region.ids())?;
    let mut dispatch = Dispatch::new(cx, &nest)?;
    dispatch.is_optional = variant.is_none();
    cx.propose(
        region.node,
        dispatch.plan(Fix::new("replaced the worksharing loop with a grid-stride loop"), &Order::Any)?,
    )
}

/// flang passes the body's locals by pointer, which costs only where it keeps aggregates in memory.
fn pays(nest: &Nest) -> bool {
    let at = nest.innermost();
    let mut privates = nest
        .own_parallel()
        .into_iter()
        .chain([nest.region])
        .flat_map(|owner| owner.directive.items(ClauseKind::Private));
    let declares_aggregate = |node: Node| match node.syntax() {
        Stmt::Declaration(declaration) => {
            declaration.dimensions.is_some()
                || declaration.declarators.iter().any(|declarator| declarator.dimensions.is_some())
                || declaration.type_spec.as_ref().is_some_and(|spec| spec.category == Category::Derived)
        }
        _ => false,
    };
    privates.any(|name| {
        at.variable(&name).is_ok_and(|entity| entity.rank() != Ok(0) || entity.category() == Ok(Category::Derived))
    }) || nest.statements().any(|node| node.head() == Head::Specification && declares_aggregate(node))
        || nest.calls_procedures()
}
