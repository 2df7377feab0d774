//! Joins two kernels that follow one another.

use itertools::Itertools;

use crate::edit::Fix;
use crate::kernel::{Nest, Site, Uses};
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Node, Region};
use crate::source::Class;
use crate::syntax::Fragment;
use crate::{Choice, Profile, Status};

pub static RULE: Rule = Rule {
    name: "fuse",
    summary: "Joins neighbouring kernels over the same range into one",
    profile: Profile::Build,
    phase: Phase::Normalise,
    defects: &[],
    doc: include_str!("fuse.md"),
    unmet: Status::Declined,
    checks: &[Check::Site(check)],
};

/// Two bodies that are longer together may need more registers than either, and a launch is little beside them.
const MAX_OPERATIONS: usize = 200;

fn check(cx: &Context, site: &Site) -> Proof<()> {
    let Some(kernel) = site.kernel() else { return Ok(()) };
    // Either of the two may be the last to take its final form.
    let previous = kernel.node.regions_in(0..kernel.at).next_back().filter(|previous| previous.last + 1 == kernel.at);
    if let Some((first, second)) = previous.filter(|_| cx.is_follow_up).and_then(|previous| neighbours(cx, previous)) {
        _ = join(cx, first, second);
    }
    neighbours(cx, kernel).map_or(Ok(()), |(first, second)| join(cx, first, second))
}

fn join<'a>(cx: &Context, first: Nest<'a>, second: Nest<'a>) -> Proof<()> {
    if first.operations() + second.operations() > MAX_OPERATIONS {
        return Ok(());
    }
    let [before, after] = [Uses::of(first.region, first.body.clone())?, Uses::of(second.region, second.body.clone())?];
    let indices = first.loops.iter().map(|each| each.index().to_owned()).collect_vec();
    before.require_same_iteration(&after, &indices)?;
    after.require_same_iteration(&before, &indices)?;
    for (nest, other) in [(&first, &second), (&second, &first)] {
        require!(!nest.shows_its_schedule(), "the program can tell which thread runs an iteration");
        let region = nest.region;
        let privates =
            region.directive.items(ClauseKind::Private).into_iter().chain(region.loop_indices().iter().cloned());
        let is_shared_there = |name: &Fragment| {
            let mut users =
                other.region.node.span_of(other.region.contents()).filter(|node| node.mentions(name.lower()));
            users.any(|node| !other.region.is_private_at(node, name))
        };
        if let Some(name) = privates.into_iter().find(is_shared_there) {
            return Err(reason!("`{name}` is private in only one of them"));
        }
        if let Some((node, name)) = region.shared_scalar_writes().first() {
            return Err(reason!("line {} writes the shared `{name}`", node.line()));
        }
        let is_fixed = |(at, bound)| region.agrees_with_host(at, bound) && other.region.agrees_with_host(at, bound);
        require!(nest.bounds().all(is_fixed), "its bounds may change");
    }
    let mut fix = Fix::new(reason!("joined the kernel at line {} to this one", second.region.node.line()));
    let is_new = |name: &Fragment| !first.region.directive.lists(ClauseKind::Private, name.lower());
    let more = second.region.directive.items(ClauseKind::Private).into_iter().filter(is_new).join(", ");
    if !more.is_empty() {
        fix.add_clause(first.region.node, format!("private({more})"));
    }
    let at = first.region.node;
    at.span_of(first.body.end..second.body.start).for_each(|node| _ = fix.delete(node));
    fix.claim(at.id..second.region.last + 1);
    cx.propose(at, fix)
}

/// A kernel and the one just after it, if both are plain loops of the same form.
fn neighbours<'a>(cx: &Context, kernel: Region<'a>) -> Option<(Nest<'a>, Nest<'a>)> {
    let next = (kernel.last < kernel.node.unit().last().id).then(|| kernel.node.at(kernel.last + 1).region())??;
    let shape = |region: Region<'a>| {
        let clauses = region.directive().clauses.iter().filter(|clause| clause.kind != ClauseKind::Private);
        let is_plain = region.directive.leaves
            == [Leaf::Target, Leaf::Teams, Leaf::Distribute, Leaf::Parallel, Leaf::Do]
            && clauses.into_iter().all(|clause| clause.kind == ClauseKind::Collapse)
            && !region.has_clause(ClauseKind::Nowait)
            && cx.choice(region.node) == Choice::default();
        let nest = is_plain.then(|| Nest::of(region).ok())??;
        let is_simple = |node: Node| {
            node.arm == kernel.node.arm
                && node.label.is_none()
                && (nest.body.contains(&node.id)
                    || node.construct_name().is_none() && matches!(node.class, Class::Code | Class::Omp))
        };
        region.node.span_of(region.ids()).all(is_simple).then_some(nest)
    };
    let (first, second) = (shape(kernel)?, shape(next)?);
    let headers = |nest: &Nest| nest.loops.iter().map(|each| each.header.text().compact()).collect_vec();
    (headers(&first) == headers(&second)).then_some((first, second))
}
