//! Cures reductions over arrays.

use super::by_hand;
use crate::analysis::Mode;
use crate::codegen::{
    Replicas, enclose_on_host, local_copy, make_synchronous, remove_items, require_atomic_type, serialise,
};
use crate::edit::Fix;
use crate::kernel::{Loop, Nest};
use crate::message::{Proof, reason, require};
use crate::omp::{Clause, ClauseKind, Leaf, MapType, Operator};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Node, Region};

use crate::syntax::Fragment;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "array-reduction",
    summary: "Reduces arrays with atomic updates",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::ArrayReduction],
    doc: include_str!("array_reduction.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

/// The most elements of which each thread keeps a copy.
const MAX_COPIED_ELEMENTS: i64 = 128;

/// The same for an array of which each iteration updates only a few elements.
const MAX_COPIED_BINS: i64 = 16;

fn check(cx: &Context, region: Region) -> Proof<()> {
    if !region.is_on_device() || region.directive.leaves.iter().all(|leaf| matches!(leaf, Leaf::Target | Leaf::Simd)) {
        return Ok(());
    }
    let mut arrays = Vec::new();
    for (clause, item) in region.directive().reductions() {
        let name = item.base();
        if let Some(variable) =
            region.node.variable(&name).ok().filter(|variable| variable.rank().is_ok_and(|rank| rank > 0))
        {
            let can_copy = item.lower() == name.lower() && local_copy(cx, region.node, &name).is_ok();
            let is_small = variable.element_count().is_some_and(|count| count <= MAX_COPIED_ELEMENTS);
            let is_atomic = Operator::of(clause).and(require_atomic_type(&variable));
            arrays.push(Array { clause, item, name, can_copy, is_small, is_atomic: is_atomic.map(drop) });
        }
    }
    let Some(first) = arrays.first() else { return Ok(()) };
    region.require_bound()?;
    region.node.require_understood(region.contents())?;
    for array in &arrays {
        let is_reduced_inside =
            region.nested().any(|inner| inner.directive.lists(ClauseKind::Reduction, array.name.lower()));
        let can_copy = array.can_copy && !is_reduced_inside && region.nested().all(|inner| !inner.has(Leaf::Parallel));
        if can_copy && array.is_small && array.is_atomic.is_ok() && !array.is_large_histogram(cx, region) {
            continue;
        }
        match array.is_atomic.clone().and_then(|()| array.in_place(cx, region)) {
            Ok(fix) => return cx.propose(region.node, fix),
            Err(_) if can_copy && array.is_atomic.is_ok() => {}
            Err(_) if is_reduced_inside && array.is_used_only_in_inner_reductions(region) => {
                return cx.propose(region.node, array.without_clause(region, Fix::preparation()));
            }
            Err(why) => {
                require!(
                    Nest::is_worksharing(region),
                    fault: "flang gets the reduction over `{}` wrong, and {}",
                    array.name,
                    why
                );
                cx.warn_now(region.node, reason!("one thread runs this loop, because {}", why));
                return cx.propose(
                    region.node,
                    serialise(cx, region, &[], Fix::new(reason!("reduced `{}` on one thread", array.name)))?,
                );
            }
        }
    }
    by_hand(cx, region, format!("reduced `{}` through a copy for each thread", first.name))
}

struct Array<'a> {
    clause: &'a Clause,
    /// As the clause lists it: perhaps a section.
    item: &'a Fragment,
    name: Fragment,
    can_copy: bool,
    is_small: bool,
    is_atomic: Proof<()>,
}

impl Array<'_> {
    /// Whether each iteration updates few of many elements, so that copies would cost more than they save.
    fn is_large_histogram(&self, cx: &Context, region: Region) -> bool {
        let size = region.node.variable(&self.name).ok().and_then(|variable| variable.element_count());
        let mut users = region.node.span_of(region.contents()).filter(|node| node.mentions(self.name.lower()));
        size > Some(MAX_COPIED_BINS)
            && Replicas::new(cx, region, "").is_ok()
            && users.all(|node| {
                node.enclosing_loops()
                    .take_while(|outer| outer.header.id > region.at)
                    .all(|outer| Nest::belongs_to_directive(outer.header))
            })
    }

    /// Makes each statement that updates the array atomic, so that no thread needs a copy.
    fn in_place(&self, cx: &Context, region: Region) -> Proof<Fix> {
        let (operator, name) = (Operator::of(self.clause)?, self.name.lower());
        let mut fix = Fix::new(reason!("reduced `{}` with atomic updates", self.name));
        let replicated = self.replicate(cx, region, &operator, &mut fix).ok();
        match replicated {
            Some(_) => remove_items(&mut fix, region, ClauseKind::Reduction, |item| item.lower() == self.item.lower()),
            None => fix = self.without_clause(region, fix),
        }
        for node in region.node.span_of(region.contents()).filter(|node| node.mentions(name)) {
            let mut accesses = node.effects().accesses.iter();
            if let Some(inner) = node.region() {
                remove_items(&mut fix, inner, ClauseKind::Reduction, |item| item.base_name() == name);
            } else if accesses.any(|access| access.name.lower() == name && access.mode != Mode::Inquire) {
                let update = atomic_update(node, &operator, name, replicated.as_deref()).ok_or_else(|| {
                    reason!("line {} is not an update of one element of `{}`", node.line(), self.name)
                })?;
                fix.replace_action(node, update)?;
            }
        }
        Ok(fix)
    }

    /// Puts the replicas around the kernel, and gives their name.
    fn replicate(&self, cx: &Context, region: Region, operator: &Operator, fix: &mut Fix) -> Proof<String> {
        let mut replicas = Replicas::new(cx, region, &cx.prefix(region.target().unwrap_or(region).ids()))?;
        let (buffer, kernel) = (replicas.add(cx, self.item, operator)?, replicas.kernel());
        enclose_on_host(fix, kernel, &[(MapType::Alloc, &buffer)], &replicas.frame())?;
        make_synchronous(fix, kernel);
        if region.has_clause(ClauseKind::Default) {
            fix.add_clause(region.node, format!("shared({})", self.name));
        }
        fix.claim(kernel.ids());
        Ok(buffer)
    }

    fn without_clause(&self, region: Region, mut fix: Fix) -> Fix {
        remove_items(&mut fix, region, ClauseKind::Reduction, |item| item.lower() == self.item.lower());
        if region.has(Leaf::Target) && !region.directive.lists(ClauseKind::Map, self.name.lower()) {
            fix.add_clause(region.node, format!("map(tofrom: {})", self.item));
        }
        if region.has_clause(ClauseKind::Default) {
            fix.add_clause(region.node, format!("shared({})", self.name));
        }
        fix.claim(region.ids());
        fix
    }

    fn is_used_only_in_inner_reductions(&self, region: Region) -> bool {
        let name = self.name.lower();
        let reduces = |inner: Region| inner.at > region.at && inner.directive.lists(ClauseKind::Reduction, name);
        region
            .node
            .span_of(region.contents())
            .filter(|node| node.mentions(name))
            .all(|node| node.region().into_iter().chain(node.enclosing_regions()).any(reduces))
    }
}

/// An update of one element of an array, as atomic updates of the array or of its replicas.
fn atomic_update(node: Node, operator: &Operator, name: &str, replicas: Option<&str>) -> Option<String> {
    let (target, operands) = operator.update_in(node, name)?;
    let is_under_atomic = node.enclosing_regions().next().is_some_and(|inner| inner.has(Leaf::Atomic));
    let place = match replicas {
        Some(buffer) => Replicas::element(buffer, &iteration_number(node), target.children().into_iter().skip(1)),
        None => target.to_string(),
    };
    let updates = operands.iter().map(|operand| operator.atomic_update(&place, operand));
    (node.is_scalar(target) == Ok(true) && !is_under_atomic).then(|| updates.collect())
}

/// A number that goes up by 1 from each lane to the next, and differs among the rows of a nest.
fn iteration_number(node: Node) -> String {
    let shared =
        node.enclosing_loops().filter(|outer| outer.header.is_in_kernel() && Nest::belongs_to_directive(outer.header));
    let terms = shared.zip(["", "199*", "1031*", "4099*"]).map(|(Loop { header, counter }, factor)| {
        let step =
            counter.step.as_ref().and_then(|step| header.integer(step)).map(i64::unsigned_abs).filter(|&step| step > 1);
        format!("{factor}int({}, 8){}", counter.index, step.map_or(String::new(), |step| format!("/{step}")))
    });
    terms.reduce(|sum, term| format!("{sum} + {term}")).unwrap_or("0_8".into())
}
