//! Shortens the list items of `target update` that lead through an allocatable or pointer component.

use itertools::Itertools;

use super::item::{indirect_parent, is_plain_data, take_out, with_data};
use crate::codegen::{Destination, Frame, require_repeatable};
use crate::edit::Fix;
use crate::message::{Proof, listed, reason, require};
use crate::omp::{ClauseKind, Modifier, Transfer};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Region;
use crate::syntax::{Fragment, expression};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "update-component",
    summary: "Lets `target update` reach a component through an allocatable or pointer component",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::ComponentUpdate],
    doc: include_str!("update_component.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let at = region.node;
    if region.directive.transfer() != Some(Transfer::Update) {
        return Ok(());
    }
    if let Some(fix) = fetch_data_alone(cx, region)? {
        return cx.propose(at, fix);
    }
    let items = [ClauseKind::To, ClauseKind::From].into_iter().flat_map(|clause| region.directive.items(clause));
    let items = items.filter(|item| item.lower().contains('%'));
    let parents: Vec<_> =
        items.filter_map(|item| Some((indirect_parent(at, &expression(&item)?)?.text.clone(), item))).collect();
    let Some((_, first)) = parents.first() else { return Ok(()) };
    region.require_bound()?;
    require!(
        !region.directive.clauses.iter().any(|clause| clause.has(Modifier::Iterator)),
        fault: "flang rejects `{first}`, whose parent may depend on an iterator"
    );
    let prefix = cx.prefix(region.ids());
    let distinct: Vec<_> = parents.iter().map(|(parent, _)| parent).unique_by(|parent| parent.compact()).collect();
    let name_of = |parent: &Fragment| {
        let number = distinct.iter().take_while(|other| other.compact() != parent.compact()).count() + 1;
        format!("{prefix}parent{}", if distinct.len() > 1 { number.to_string() } else { String::new() })
    };
    let mut fix = Fix::new(reason!("gave {} a name of its own", listed(&distinct)));
    for (parent, item) in &parents {
        let start = item.span().start;
        fix.splice(at, start..start + parent.span().len(), name_of(parent));
    }
    let names = Frame::associate(distinct.iter().map(|parent| (name_of(parent), parent)));
    fix.enclose(at, at, &names.only_with_openmp());
    cx.propose(at, fix)
}

/// Fetching a component's descriptor makes the runtime reset the host's address of every component in the parent,
/// also of those that have been freed since.
fn fetch_data_alone(cx: &Context, region: Region) -> Proof<Option<Fix>> {
    let at = region.node;
    let is_data = |item: &Fragment| {
        let item = item.lower().contains('%').then(|| expression(item)).flatten();
        item.is_some_and(|item| at.designator(&item).is_ok_and(|designator| is_plain_data(&designator)))
    };
    let motions = region
        .directive
        .clauses
        .iter()
        .filter(|clause| clause.kind == ClauseKind::To || clause.kind == ClauseKind::From);
    let is_plain = motions.clone().all(|clause| clause.has_at_most(Modifier::Present));
    let fetched = region.directive.items(ClauseKind::From).into_iter().filter(is_data).collect_vec();
    if !is_plain || fetched.is_empty() {
        return Ok(None);
    }
    region.require_bound()?;
    let (alias, destination) = (format!("{}data", cx.prefix(region.ids())), Destination::of(region)?);
    let mut fix = Fix::new(reason!("fetched the data of {} apart from its parent", listed(&fetched)));
    for clause in region.directive.clauses_of(ClauseKind::From) {
        let modifier = if clause.has(Modifier::Present) { "present: " } else { "" };
        let clauses = [format!("from({modifier}{alias})")].into_iter().chain(destination.clauses()).join(" ");
        for item in clause.items().iter().filter(|item| is_data(item)).filter_map(expression) {
            require_repeatable(at, &item)?;
            fix.after(
                at,
                with_data(at, &at.designator(&item)?, &item, &alias, &format!("!$omp target update {clauses}"))?,
            );
        }
    }
    take_out(&mut fix, region, &fetched.iter().collect_vec());
    Ok(Some(fix))
}
