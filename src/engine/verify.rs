//! Checks the text that a round has written, so that a bug in one rule costs only that rule's fix.

use rustc_hash::FxHashSet;

use super::round::Step;
use crate::edit::Written;
use crate::sema::Node;
use crate::syntax::Head;

/// The steps to blame for new statements that do not parse or do not nest. `lines` gives each new line's old one.
pub fn faulty_steps<'s, 'a>(
    steps: &'s [Step<'a>],
    old_root: Node<'a>,
    root: Node,
    lines: &[(usize, Written)],
) -> Vec<&'s Step<'a>> {
    let new = root.inside().filter(|node| lines[node.lines.start].1 == Written::Anew);
    let old_lines = |node: Node| lines[node.lines.start].0;
    let mut suspects: FxHashSet<_> = new.clone().filter(|node| is_broken(*node)).map(old_lines).collect();
    if suspects.is_empty() {
        // Where nesting goes wrong need not be where it was broken, so every edit in the unit is in doubt.
        suspects.extend(new.filter(|node| node.require_sound_unit().is_err()).map(old_lines));
    }
    // What was not understood before is no fault of the fix that carried it over.
    let is_to_blame = |old: Node| {
        old.lines.clone().any(|line| suspects.contains(&line)) && !is_broken(old) && old.require_sound_unit().is_ok()
    };
    steps
        .iter()
        .filter(|step| !suspects.is_empty() && step.fix.changed().any(|id| is_to_blame(old_root.at(id))))
        .collect()
}

fn is_broken(node: Node) -> bool {
    match node.region() {
        _ if node.hidden => false,
        Some(region) => !region.is_bound || region.directive.unread.is_some(),
        None if node.lacks_its_end() => true,
        None => !matches!(node.head(), Head::Specification | Head::Branch) && node.syntax().is_opaque(),
    }
}
