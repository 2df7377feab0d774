//! What a construct's clauses ask for.

use crate::message::{Proof, reason};
use crate::omp::{Clause, Leaf};
use crate::sema::Region;

/// The clauses whose meaning the rules know.
const KNOWN: &str = "private firstprivate lastprivate linear shared default reduction collapse schedule dist_schedule \
    ordered order bind nowait if num_threads proc_bind num_teams thread_limit device map defaultmap depend \
    is_device_ptr has_device_addr safelen simdlen aligned nontemporal allocate grainsize num_tasks nogroup untied \
    mergeable final priority affinity";

pub fn require_known_clauses(region: Region) -> Proof<()> {
    match region.directive.clauses.iter().find(|clause| !KNOWN.split(' ').any(|known| clause.is(known))) {
        Some(clause) => Err(reason!("the clause `{}` is not known", clause.text)),
        None => Ok(()),
    }
}

/// The `if` clause that can switch off a `parallel` on the device or under `teams`.
pub fn parallel_condition(region: Region<'_>) -> Option<&Clause> {
    // Where `target parallel` is switched off as a whole, the host runs it properly.
    let plain_counts = !region.has(Leaf::Target) || region.has(Leaf::Teams);
    let mut clauses = region.directive().clauses_named("if").filter(|_| region.has(Leaf::Parallel));
    clauses.find(|clause| clause.modifier().map_or(plain_counts, |modifier| modifier == "parallel"))
}
