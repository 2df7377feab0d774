//! Puts an ASSOCIATE construct around a kernel, so that flang passes addresses and bounds instead of descriptors.

use itertools::Itertools;

use crate::analysis::{Access, Mode, operations};
use crate::codegen::{Frame, into_one_arm};
use crate::edit::Fix;
use crate::kernel::{Loop, Nest, Site, Trips, certain_accesses, certain_statements};
use crate::message::{Proof, listed, reason, require};
use crate::omp::ClauseKind::*;
use crate::omp::{Clause, ClauseKind, DefaultSharing, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Node, Region};
use crate::source::Class;
use crate::source::words::mentions;
use crate::syntax::{Construct, ExprKind, Fragment, Head};
use crate::{Profile, Status, Variant};

pub static RULE: Rule = Rule {
    name: "descriptors",
    summary: "Passes arrays to a small kernel without their descriptors, which each launch would copy",
    profile: Profile::Build,
    phase: Phase::Optimise,
    defects: &[],
    doc: include_str!("descriptors.md"),
    unmet: Status::Declined,
    checks: &[Check::Site(check)],
};

/// Addresses and bounds make the parallel region larger. Without the link option, LLVM inlines only a small one,
/// and the others get their arguments through scratch memory.
struct Limits {
    /// Each array takes one for its address and two for each dimension.
    arguments: usize,
    operations: usize,
}
const LIMITS: Limits = Limits { arguments: 56, operations: 200 };
/// A reduction takes up most of the room, and a second one all of it.
const LIMITS_WITH_REDUCTION: Limits = Limits { arguments: 6, operations: 40 };

fn check(cx: &Context, site: &Site) -> Proof<()> {
    let Some(target) = site.kernel().filter(|_| cx.choice(site.anchor).variant != Some(Variant::AsWritten)) else {
        return Ok(());
    };
    let Some(region) = sole_loop(site, target) else { return Ok(()) };
    let accesses: Vec<_> =
        site.statements().flat_map(|node| node.effects().accesses.iter().map(move |access| (node, access))).collect();
    let names = accesses.iter().map(|(_, access)| access.name).unique_by(|name| name.lower());
    let arrays: Vec<_> = names
        .filter_map(|name| Some((name, target.node.variable(name).ok().filter(has_removable_descriptor)?)))
        .collect();
    if arrays.is_empty() {
        return Ok(());
    }
    let nest = Nest::of(region)?;
    if !is_small(site, &nest, arrays.iter().map(|(_, array)| 1 + 2 * array.rank().unwrap_or_default()).sum()) {
        return Ok(());
    }
    require_plain_kernel(site, target)?;
    let needed = needed_by_any_work(nest.innermost());
    let (mut pairs, mut tests) = (Vec::new(), Vec::new());
    for (name, array) in &arrays {
        let own = accesses.iter().filter(|(_, access)| is_of(access, name));
        let proof = require_same_data(site, target, name, array)
            .and_then(|()| own.into_iter().try_for_each(|(node, access)| require_plain_use(*node, access, array)))
            .and_then(|()| existence_test(target, name, array, &needed));
        match proof {
            Ok(test) => {
                pairs.push(*name);
                tests.push(test);
            }
            Err(why) => cx.remark(target.node, Status::Declined, reason!("`{name}` keeps its descriptor: {}", why)),
        }
    }
    if pairs.is_empty() {
        return Ok(());
    }
    if let Some(preparation) = into_one_arm(target)? {
        return cx.propose(target.node, preparation);
    }
    let mut fix = Fix::new(reason!("passed {} by address and bounds", listed(&pairs)));
    let frame = Frame::when(tests.join(" .and. ")).holding(Frame::associate(pairs.iter().map(|name| (name, name))));
    fix.enclose(target.node, target.last_node(), &frame).claim(target.ids());
    cx.propose(target.node, fix)
}

/// The worksharing loop that is all of a kernel, if no threads start inside it.
fn sole_loop<'a>(site: &Site<'a>, target: Region<'a>) -> Option<Region<'a>> {
    let region = site.regions().find(|region| Nest::is_worksharing(*region))?;
    let is_all = region.and_wrappers().any(|outer| outer.at == target.at);
    (is_all && !region.nested().any(|inner| inner.has(Leaf::Parallel) || inner.has(Leaf::Loop))).then_some(region)
}

fn is_small(site: &Site, nest: &Nest, arguments: usize) -> bool {
    let limits = match nest.region.directive.items(ClauseKind::Reduction).len() {
        0 => LIMITS,
        1 => LIMITS_WITH_REDUCTION,
        _ => return false,
    };
    let executable = nest.statements().filter(|node| node.class == Class::Code && node.head() != Head::Specification);
    let sizes = executable.map(|node| operations(node).saturating_mul(unrolled_copies(site, nest, node)));
    arguments <= limits.arguments && sizes.fold(0, usize::saturating_add) <= limits.operations
}

/// How many copies of a statement LLVM makes if it unrolls the constant loops in the body.
fn unrolled_copies(site: &Site, nest: &Nest, node: Node) -> usize {
    let loops = node.enclosing_loops().take_while(|outer| outer.header.id >= nest.body.start);
    let counts = loops.filter_map(|outer| match Trips::of(site, outer)? {
        Trips::Constant(count) => usize::try_from(count).ok(),
        Trips::Within(..) => None,
    });
    counts.fold(1, usize::saturating_mul)
}

/// flang gives the associate name of any other array a descriptor again, or needs none for the array itself.
fn has_removable_descriptor(array: &Entity) -> bool {
    let is_contiguous =
        array.has(Attributes::ALLOCATABLE) || (array.has(Attributes::POINTER) && array.has(Attributes::CONTIGUOUS));
    is_contiguous && array.is_number() && array.rank().is_ok_and(|rank| rank > 0)
}

fn is_of(access: &Access, name: &Fragment) -> bool {
    access.name.lower() == name.lower()
}

/// Checks that only the kernel's statements use its arrays, and that a launch with no iterations does nothing.
fn require_plain_kernel(site: &Site, target: Region) -> Proof<()> {
    if let Some(outer) = target.and_ancestors().skip(1).find(|outer| !outer.has(Leaf::TargetData)) {
        return Err(reason!("the kernel is inside the `{}` at line {}", outer.directive.name, outer.node.line()));
    }
    require!(!target.has_clause(ClauseKind::Nowait), "the kernel has `nowait`");
    for region in site.regions().filter(|region| !region.has(Leaf::Atomic)) {
        let other = region.directive.clauses.iter().find(|clause| !is_inert(region, clause));
        require!(other.is_none(), "the kernel has `{}`", other.map_or("", |clause| clause.text.spelled()));
    }
    let calling = site.statements().find(|node| node.effects().calls_procedure());
    calling.map_or(Ok(()), |node| Err(reason!("line {} calls a procedure", node.line())))
}

/// Whether a clause has no effect where the loop has no iterations, and treats all kinds of array alike.
fn is_inert(region: Region, clause: &Clause) -> bool {
    let calls_out = |expr| region.node.effects_of(expr).may_have_side_effects();
    match clause.kind {
        Map => {
            region.directive.maps().filter(|map| std::ptr::eq(map.clause, clause)).all(|map| map.modifiers.is_empty())
        }
        Default => region.directive.default_sharing() == Some(DefaultSharing::Shared),
        Private | Shared | Reduction | Collapse | Order | Bind | ProcBind | Safelen | Simdlen => true,
        Schedule | DistSchedule | If | Device | NumTeams | NumThreads | ThreadLimit => {
            !clause.expr().is_some_and(calls_out)
        }
        _ => false,
    }
}

/// Checks that the kernel finds the same data by the host's address as by the descriptor.
fn require_same_data(site: &Site, target: Region, name: &Fragment, array: &Entity) -> Proof<()> {
    require!(!array.has(Attributes::OPTIONAL), "it is optional");
    require!(!array.has(Attributes::VOLATILE | Attributes::ASYNCHRONOUS), "it is volatile or asynchronous");
    require!(!array.symbol.varies, "its declaration depends on a preprocessor condition");
    require!(array.is_declare_target() == Some(false), "it is or may be `declare target`");
    let is_whole = |item: &Fragment| item.lower() == name.lower() || !mentions(item.lower(), name.lower());
    for region in site.regions() {
        let mut clauses = region.directive.clauses.iter().filter(|clause| mentions(clause.text.lower(), name.lower()));
        let other = clauses.find(|clause| !(clause.kind == ClauseKind::Map && clause.items().iter().all(is_whole)));
        require!(other.is_none(), "it is in `{}`", other.map_or("", |clause| clause.text.spelled()));
    }
    let is_translated =
        |outer: Region| outer.directive.lists_in(&[ClauseKind::UseDeviceAddr, ClauseKind::UseDevicePtr], name.lower());
    require!(!target.and_ancestors().any(is_translated), "a `target data` around the kernel gives it a device address");
    Ok(())
}

/// Checks that a reference means the same for an array that is neither allocatable nor a pointer.
fn require_plain_use(node: Node, access: &Access, array: &Entity) -> Proof<()> {
    require!(
        node.variable(access.name).is_ok_and(|seen| seen == *array),
        "line {} gives its name another meaning",
        node.line()
    );
    let is_inquiry = access.mode == Mode::Inquire && !node.mentions("allocated") && !node.mentions("associated");
    require!(is_inquiry || is_element(node, access), "line {} uses more than an element of it", node.line());
    Ok(())
}

fn is_element(node: Node, access: &Access) -> bool {
    access.mode != Mode::Update
        && matches!(access.designator.kind, ExprKind::Apply(..))
        && node.is_scalar(access.designator) == Ok(true)
}

/// flang would map an array that is gone with its old size, so the launch is skipped where this test fails.
fn existence_test(target: Region, name: &Fragment, array: &Entity, needed: &[&str]) -> Proof<String> {
    let inquiry = if array.has(Attributes::POINTER) { "associated" } else { "allocated" };
    require!(needed.contains(&name.lower()), "not every iteration uses it, so it need not be {inquiry}");
    target.node.require_intrinsics(&[inquiry])?;
    Ok(format!("{inquiry}({name})"))
}

/// The variables without which the loop can only be one that does nothing.
fn needed_by_any_work<'a>(header: Node<'a>) -> Vec<&'a str> {
    let is_entered = |inner: &Node| inner.as_loop().and_then(Loop::constant_trips).is_some_and(|trips| trips > 0);
    // `block-private` leaves the body in a BLOCK.
    let inner = certain_statements(header).filter(|inner| inner.opens(Construct::Block) || is_entered(inner));
    let own = certain_accesses(header).map(|(_, access)| access.name.lower());
    own.chain(inner.flat_map(needed_by_any_work)).collect()
}
