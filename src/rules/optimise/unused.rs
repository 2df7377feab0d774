//! Removes the declarations that moving variables into BLOCKs left unused.

use std::cell::Cell;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::Fix;
use crate::kernel::Site;
use crate::message::Proof;
use crate::rules::context::Context;
use crate::sema::Node;
use crate::source::words::{names, words};
use crate::syntax::{Construct, Fragment, Head, Stmt};

pub fn remove_shadowed_declarations(cx: &Context, site: &Site) -> Proof<()> {
    let unit = site.anchor.unit();
    if cx.is_build() || !cx.is_follow_up || !site.statements().any(|node| node.opens(Construct::Block)) {
        return Ok(());
    }
    // One kernel speaks for all in its unit.
    struct Visited(Cell<bool>);
    if cx.per_unit(unit, || Visited(Cell::new(false))).0.replace(true) {
        return Ok(());
    }
    let unused = shadowed_everywhere(unit);
    let mut fix = Fix::preparation();
    for statement in
        unit.children().filter(|child| child.head() == Head::Specification && !child.read_only && child.enabled)
    {
        let goes = |name: &str| {
            unused.contains(name) && statement.variable(&Fragment::new(name)).is_ok_and(|entity| entity.is_local())
        };
        if !names(statement.text().lower()).any(goes) {
            continue;
        }
        let Stmt::Declaration(declaration) = statement.syntax() else { continue };
        let items: Vec<_> = declaration.declarators.iter().map(|declarator| declarator.text.clone()).collect();
        let goes = |item: &Fragment| goes(item.base_name());
        if items.iter().all(goes) {
            fix.delete_with_comments(statement);
        } else {
            fix.remove_items(statement, &items, goes);
        }
    }
    cx.propose(site.anchor, fix)
}

/// The names that a BLOCK in a kernel declares, and that the unit has once more: in its own declaration.
fn shadowed_everywhere<'a>(unit: Node<'a>) -> FxHashSet<&'a str> {
    let source = unit.source();
    let mut outer_mentions: FxHashMap<&str, usize> = FxHashMap::default();
    let mut shadowed = FxHashSet::default();
    for node in [unit].into_iter().chain(unit.inside()) {
        if node.hidden {
            return FxHashSet::default();
        }
        for name in names(node.text().lower()) {
            let block =
                node.ancestors().find(|outer| outer.opens(Construct::Block) && outer.own_symbol(name).is_some());
            match block {
                Some(block) if block.enclosing_regions().any(|region| region.target().is_some()) => {
                    _ = shadowed.insert(name)
                }
                _ => *outer_mentions.entry(name).or_default() += 1,
            }
        }
    }
    // Arms that -D or -U switched off hold no statements, but their text may use a name.
    let gaps = [unit]
        .into_iter()
        .chain(unit.inside())
        .tuple_windows()
        .flat_map(|(before, after)| before.lines.end..after.lines.start);
    let skipped = gaps
        .map(|line| source.line(line).trim_ascii_start())
        .filter(|line| !line.starts_with('!') || line.starts_with("!$"));
    let skipped: FxHashSet<_> = skipped.flat_map(words).map(str::to_ascii_lowercase).collect();
    shadowed.retain(|&name| outer_mentions.get(name) == Some(&1) && !skipped.contains(name));
    shadowed
}
