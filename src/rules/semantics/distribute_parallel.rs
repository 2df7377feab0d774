//! Cures a `distribute` loop that holds `parallel` regions: flang skips those, or runs the rest on every thread.

use itertools::Itertools;

use crate::edit::Fix;
use crate::omp::Leaf;
use crate::rules::loops::{Dispatch, Nest, Order, is_passed_by_value};
use crate::rules::{Check, Context, FLANG_22, Rule};
use crate::sema::{Attributes, Node, Proof, Region, Role, reason, require};
use crate::source::Class;
use crate::syntax::{Fragment, Stmt};
use crate::{Profile, Status};

pub static RULE: Rule = Rule {
    name: "distribute-parallel",
    summary: "Makes the `parallel` regions in a `distribute` loop run, and the code between them run once",
    profile: Profile::Source,
    flang: FLANG_22,
    doc: include_str!("distribute_parallel.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

pub struct Fault<'a> {
    message: String,
    /// If not, the program may never reach the fault, or may not be able to tell.
    is_certain: bool,
    /// Statements that now run on every thread, and would have to be kept to one.
    to_guard: Vec<Node<'a>>,
}

fn check(cx: &Context, region: Region) -> Proof<()> {
    let is_candidate = region.directive.innermost() == Leaf::Distribute && region.target().is_some();
    let Some(Fault { message, is_certain, to_guard }) = is_candidate.then(|| fault(region)).flatten() else {
        return Ok(());
    };
    let cure = || {
        to_guard.into_iter().try_for_each(require_guardable)?;
        let fix = Fix::new(format!("shared the iterations among the teams by hand, since {message}"));
        Dispatch::new(cx, &Nest::of(region)?)?.propose(fix, &Order::Any)
    };
    if let Err(why) = cure() {
        let status = if is_certain { Status::Error } else { Status::Warning };
        cx.remark(region.node, status, reason!("{message}, and {}", why.0));
    }
    Ok(())
}

/// What goes wrong when flang shares this loop among teams alone.
pub fn fault(region: Region<'_>) -> Option<Fault<'_>> {
    let skips = |is_certain| Fault {
        message: "flang skips the `parallel` regions in this loop".into(),
        is_certain,
        to_guard: Vec::new(),
    };
    let parallels: Vec<_> = region.nested().filter(|inner| inner.has(Leaf::Parallel)).collect();
    if parallels.is_empty() {
        return region.called_regions().any(|inner| inner.has(Leaf::Parallel)).then(|| skips(false));
    }
    if !starts_all_threads(region, &parallels) {
        return Some(skips(true));
    }
    let is_sequential = |node: &Node| !region.nested().any(|inner| inner.ids().contains(&node.id));
    let statements = region.node.span_of(region.contents()).filter(|node| node.class == Class::Code);
    let sequential: Vec<_> = statements.filter(is_sequential).collect();
    let (node, name) = racing_write(region, &sequential, &parallels)?;
    let message = format!("flang has every thread of a team update `{name}` at line {}", node.line());
    Some(Fault { message, is_certain: false, to_guard: sequential })
}

/// flang's one special case: the loop is the whole kernel, and a `parallel` is the only construct in it.
fn starts_all_threads(region: Region, parallels: &[Region]) -> bool {
    let arms = &region.node.source().arms;
    let is_beside = |(one, other): (Region, &Region)| {
        (one.last < other.at || other.last < one.at) && !arms.excludes(one.node.arm, other.node.arm)
    };
    let is_outermost = |inner: &&Region| !parallels.iter().any(|outer| outer.contents().contains(&inner.at));
    region.and_wrappers().any(|outer| outer.has(Leaf::Target))
        && !region.nested().cartesian_product(parallels.iter().filter(is_outermost)).any(is_beside)
}

/// A write to shared memory whose value can differ between threads: it is read back, or follows a reduction,
/// whose result only the first thread gets.
fn racing_write<'a>(
    region: Region<'a>,
    sequential: &[Node<'a>],
    parallels: &[Region],
) -> Option<(Node<'a>, &'a Fragment)> {
    let indices = region.loop_indices();
    let is_shared = |node: Node, name: &Fragment| {
        let Ok(variable) = node.variable(name) else { return false };
        let is_own = region.privatises(name.lower())
            || indices.iter().any(|index| index.lower() == name.lower())
            || (variable.is_local() && region.ids().contains(&variable.scope.id))
            || region.target().is_some_and(|target| is_passed_by_value(target, &variable));
        !is_own || variable.has(Attributes::POINTER) || matches!(variable.symbol.role, Role::Alias(_))
    };
    let accesses =
        || sequential.iter().flat_map(|&node| node.effects().accesses.into_iter().map(move |one| (node, one)));
    let path = |text: &Fragment| text.compact().split(['(', ')']).step_by(2).collect::<String>();
    let read: Vec<_> =
        accesses().filter(|(_, one)| one.mode.reads()).map(|(_, one)| path(&one.designator.text)).collect();
    let has_reduction = |id: usize| parallels.iter().any(|inner| inner.at < id && inner.has_clause("reduction"));
    let mut writes = accesses().filter(|(node, one)| {
        one.mode.writes()
            && !matches!(node.syntax().action(), Stmt::PointerAssignment { .. } | Stmt::Association(_))
            && is_shared(*node, one.name)
    });
    let racing = writes.find(|(node, one)| has_reduction(node.id) || read.contains(&path(&one.designator.text)));
    racing.map(|(node, one)| (node, one.name))
}

/// LLVM must be able to keep the statement's side effects to one thread, or the device link fails.
fn require_guardable(node: Node) -> Proof<()> {
    let calls = node.effects().calls;
    let is_plain = calls.iter().all(|call| call.reference.is_some() && !call.callee.may_have_side_effects())
        && !["print", "write"].into_iter().any(|word| node.mentions(word));
    require!(is_plain, "line {} has side effects that LLVM may fail to keep to one thread", node.line());
    Ok(())
}
