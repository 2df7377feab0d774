//! Edits to a directive's clauses.

use crate::edit::Fix;
use crate::omp::Clause;
use crate::sema::Region;
use crate::syntax::Fragment;

/// Removes a clause, with the separator before it.
pub fn remove_clause(fix: &mut Fix, region: Region, clause: &Clause) {
    let (text, span) = (region.node.text().spelled(), clause.text.span());
    fix.splice(region.node, text[..span.start].trim_end_matches([' ', '\t', ',']).len()..span.end, "");
}

/// Removes items from the clauses with a name, and each clause that loses all of its items.
pub fn remove_items(fix: &mut Fix, region: Region, name: &str, goes: impl Fn(&Fragment) -> bool) {
    for clause in region.directive().clauses_named(name) {
        let items = clause.items();
        if items.iter().all(&goes) {
            remove_clause(fix, region, clause);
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
