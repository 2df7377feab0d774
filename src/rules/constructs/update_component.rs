//! Shortens the list items of `target update` that lead through an allocatable or pointer component.

use itertools::Itertools;

use crate::edit::Fix;
use crate::omp::Leaf;
use crate::rules::clauses::listed;
use crate::rules::{Check, Context, FLANG_22, Rule};
use crate::sema::{Attributes, Node, Proof, Region, require};
use crate::source::words::mentions;
use crate::syntax::{Expr, ExprKind, Fragment, expression};
use crate::{Profile, Status};

pub static RULE: Rule = Rule {
    name: "update-component",
    summary: "Lets `target update` reach a component through an allocatable or pointer component",
    profile: Profile::Source,
    flang: FLANG_22,
    doc: include_str!("update_component.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let at = region.node;
    if !region.has(Leaf::Transfer) || !region.directive.name.lower().contains("update") {
        return Ok(());
    }
    let items = ["to", "from"].into_iter().flat_map(|clause| region.directive.items(clause));
    let items = items.filter(|item| item.lower().matches('%').count() > 1);
    let parents: Vec<_> = items.filter_map(|item| Some((indirect_parent(at, &expression(&item)?)?, item))).collect();
    let Some((_, first)) = parents.first() else { return Ok(()) };
    region.require_bound()?;
    require!(
        !mentions(at.text().lower(), "iterator"),
        "flang rejects `{first}`, whose parent may depend on an iterator"
    );
    let prefix = cx.prefix(region.ids());
    let distinct: Vec<_> = parents.iter().map(|(parent, _)| parent).unique_by(|parent| parent.compact()).collect();
    let name_of = |parent: &Fragment| {
        let number = distinct.iter().take_while(|other| other.compact() != parent.compact()).count() + 1;
        format!("{prefix}parent{}", if distinct.len() > 1 { number.to_string() } else { String::new() })
    };
    let mut fix = Fix::new(format!("gave {} a name of its own", listed(&distinct)));
    for (parent, item) in &parents {
        let start = item.span().start;
        fix.splice(at, start..start + parent.span().len(), name_of(parent));
    }
    let pairs = distinct.iter().map(|parent| format!("{} => {parent}", name_of(parent))).join(", ");
    fix.before(at, format!("!$ associate ({pairs})")).after(at, "!$ end associate");
    cx.propose(at, fix)
}

/// The start of a list item, up to the last allocatable or pointer component that another component follows.
/// flang maps each such component without `to` or `from`, which its own verifier rejects.
fn indirect_parent(at: Node, item: &Expr) -> Option<Fragment> {
    let parts = at.designator(item).ok()?.parts;
    let (_, next) = parts[1..]
        .iter()
        .tuple_windows()
        .filter(|(part, _)| part.entity.has(Attributes::ALLOCATABLE | Attributes::POINTER))
        .last()?;
    if let ExprKind::Member(parent, _) = &next.name.kind { Some(parent.text.clone()) } else { None }
}
