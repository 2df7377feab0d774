//! Checks and edits a directive's clauses.

use itertools::Itertools;

use crate::edit::Fix;
use crate::message::Proof;
use crate::omp::{Clause, ClauseKind};
use crate::sema::{Node, Region};
use crate::syntax::Fragment;

/// An empty task that waits for a directive's dependences, if it has any.
pub fn wait_for(region: Region) -> String {
    match region.directive.clauses_of(ClauseKind::Depend).map(|clause| &clause.text).join(" ").as_str() {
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

/// Removes items from the clauses of a kind, and each clause that loses all of its items.
pub fn remove_items(fix: &mut Fix, region: Region, kind: ClauseKind, goes: impl Fn(&Fragment) -> bool) {
    region.directive().clauses_of(kind).for_each(|clause| remove_from(fix, region.node, clause, &goes));
}

/// The same for one clause.
pub fn remove_from(fix: &mut Fix, directive: Node, clause: &Clause, goes: impl Fn(&Fragment) -> bool) {
    if clause.items().iter().all(&goes) {
        remove_clause(fix, directive, clause);
    } else {
        fix.remove_items(directive, clause.items(), goes);
    }
}

/// `nowait` only allows a directive to be deferred.
pub fn make_synchronous(fix: &mut Fix, region: Region) {
    let end = region.end_node().zip(region.end.as_ref().map(|end| &end.1));
    for (node, directive) in [(region.node, region.directive())].into_iter().chain(end) {
        directive.clauses_of(ClauseKind::Nowait).for_each(|clause| remove_clause(fix, node, clause));
    }
}
