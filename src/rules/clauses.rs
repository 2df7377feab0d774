//! Checks and edits a directive's clauses.

use itertools::Itertools;

use crate::edit::Fix;
use crate::omp::{Clause, Leaf};
use crate::sema::{Node, Proof, Region, reason};
use crate::syntax::Fragment;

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

/// An empty task that waits for a directive's dependences, if it has any.
pub fn wait_for(region: Region) -> String {
    match region.directive.clauses_named("depend").map(|clause| &clause.text).join(" ").as_str() {
        "" => String::new(),
        dependences => format!("!$omp task if(.false.) {dependences}\ncontinue\n!$omp end task\n"),
    }
}

/// Respells the directive's name, on its `end` directive too. `respell` gets the old name.
pub fn rename(fix: &mut Fix, region: Region, respell: impl Fn(&str) -> String) -> Proof<()> {
    let mut end = region.end_node().zip(region.end.as_ref().map(|end| &end.1));
    if let Some(shared) = region.shared_end()? {
        fix.delete(shared);
        end = None;
    }
    for (node, directive) in [(region.node, region.directive())].into_iter().chain(end) {
        fix.splice(node, directive.name.span(), respell(directive.name.spelled()));
    }
    fix.claim(region.ids());
    Ok(())
}

/// Removes a clause, with the separator before it.
pub fn remove_clause(fix: &mut Fix, directive: Node, clause: &Clause) {
    let (text, span) = (directive.text().spelled(), clause.text.span());
    fix.splice(directive, text[..span.start].trim_end_matches([' ', '\t', ',']).len()..span.end, "");
}

/// Removes items from the clauses with a name, and each clause that loses all of its items.
pub fn remove_items(fix: &mut Fix, region: Region, name: &str, goes: impl Fn(&Fragment) -> bool) {
    for clause in region.directive().clauses_named(name) {
        let items = clause.items();
        if items.iter().all(&goes) {
            remove_clause(fix, region.node, clause);
        } else {
            fix.remove_items(region.node, &items, &goes);
        }
    }
}

/// Lists names for a message: "`a`, `b` and `c`", or the first few of many.
pub fn listed(names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    const SHOWN: usize = 6;
    let mut names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if names.len() > SHOWN + 1 {
        let rest = names.split_off(SHOWN).len();
        names.push(format!("{rest} more"));
    }
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
