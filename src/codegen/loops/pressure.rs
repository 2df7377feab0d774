//! Statements at the top of a stride loop that keep LLVM from holding values in registers across iterations.

use itertools::Itertools;

use crate::analysis::first_unwritten_reads;
use crate::kernel::{Nest, Workers, observed_reductions};
use crate::omp::{ClauseKind, DefaultSharing};
use crate::sema::{Attributes, Region};
use crate::syntax::{Category, Fragment};

/// The largest array that LLVM keeps in registers although its subscripts vary.
const MAX_RESET_ELEMENTS: i64 = 16;

/// LLVM hoists the descriptor of every `q(i)%field` out of the loop, until the registers spill.
/// A flush that it cannot rule out keeps those loads where they are, and is harmless if it runs.
/// Without a list, it draws a warning under OpenMP 5.2.
pub fn fence(nest: &Nest, index: &str) -> String {
    let has_fields =
        nest.statements().any(|node| node.text().lower().contains('%') && node.text().compact().contains(")%"));
    if has_fields {
        format!("if ({index} == -2147483647) then\n!$omp flush ({index})\nend if\n")
    } else {
        String::new()
    }
}

/// A private variable that only some paths write seems to carry its value to the next iteration. Where the
/// program has no say in the schedule, any iteration may be its thread's first, so that value is undefined.
pub fn resets(nest: &Nest, workers: Workers) -> String {
    use crate::omp::ClauseKind::*;
    const STEERING: [ClauseKind; 7] =
        [Schedule, DistSchedule, NumThreads, ThreadLimit, NumTeams, Ordered, Firstprivate];
    let region = nest.region;
    let is_steered = |clause: ClauseKind| match clause {
        Firstprivate => region.directive.items(clause).iter().any(|name| region.may_write(name.lower())),
        _ => region.and_ancestors().any(|outer| outer.has_clause(clause)),
    };
    if !workers.teams || !workers.threads || STEERING.into_iter().any(is_steered) || can_tell_first_iteration(nest) {
        return String::new();
    }
    let zero = |name: &Fragment| {
        let variable =
            region.node.variable(name).ok().filter(|variable| {
                !variable.has(Attributes::POINTER | Attributes::ALLOCATABLE | Attributes::OPTIONAL)
            })?;
        match variable
            .category()
            .ok()
            .filter(|_| variable.element_count().is_some_and(|count| count <= MAX_RESET_ELEMENTS))?
        {
            Category::Integer | Category::Real | Category::Complex => Some("0"),
            Category::Logical => Some(".false."),
            _ => None,
        }
    };
    let mut names = region.directive.items(Private);
    names.retain(|name| !nest.is_index(name.lower()) && zero(name).is_some());
    let reads = first_unwritten_reads(region.node, nest.body.clone(), &names);
    let carried = names.iter().zip(reads).filter_map(|(name, read)| Some((name, read.and(zero(name))?)));
    carried
        .flat_map(|(name, zero)| elements(region, name).into_iter().map(move |element| format!("{element} = {zero}\n")))
        .collect()
}

/// Whether a thread has something of its own from which it can learn that it has run an iteration before.
fn can_tell_first_iteration(nest: &Nest) -> bool {
    let region = nest.region;
    let copies_by_default =
        region.and_ancestors().any(|outer| outer.directive.default_sharing() == Some(DefaultSharing::Firstprivate));
    copies_by_default || nest.may_ask_for_ids() || !observed_reductions(region).is_empty()
}

/// A scalar's name, or each element of an array of constant shape.
fn elements(region: Region, name: &Fragment) -> Vec<String> {
    let bounds = region.node.variable(name).ok().and_then(|variable| variable.constant_bounds()).unwrap_or_default();
    if bounds.is_empty() {
        return vec![name.to_string()];
    }
    let subscripts = bounds.into_iter().map(|(low, high)| low..=high).multi_cartesian_product();
    subscripts.map(|subscripts| format!("{name}({})", subscripts.iter().join(", "))).collect()
}
