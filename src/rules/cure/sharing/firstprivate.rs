//! Cures `firstprivate` and `defaultmap(firstprivate)`.

use super::{by_hand, is_plain_scalar};
use crate::codegen::{HostCopies, remove_clause};
use crate::edit::Fix;
use crate::kernel::needs_own_copy;
use crate::message::{Proof, listed, reason};
use crate::omp::{ClauseKind, Implicitly, Leaf, VariableCategory};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Region};
use crate::syntax::{Category, Fragment};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "firstprivate",
    summary: "Copies `firstprivate` variables by hand",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::Firstprivate],
    doc: include_str!("firstprivate.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check), Check::Region(check_defaultmap)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let (directive, names) = (region.directive(), region.directive.items(ClauseKind::Firstprivate));
    let is_handled = !region.has(Leaf::Target)
        && (directive.leaves == [Leaf::Teams] || names.iter().all(|name| is_plain_scalar(region, name)));
    if names.is_empty() || is_handled || !region.is_on_device() {
        return Ok(());
    }
    region.require_bound()?;
    let message = format!("made {} first-private by hand", listed(&names));
    let has_workers = directive.leaves != [Leaf::Target];
    if has_workers
        && names
            .iter()
            .any(|name| needs_own_copy(region, name) || directive.lists(ClauseKind::Lastprivate, name.lower()))
    {
        return by_hand(cx, region, message);
    }
    let (mut fix, mut host, prefix) = (Fix::new(message), HostCopies::default(), cx.prefix(region.ids()));
    for clause in directive.clauses_of(ClauseKind::Firstprivate) {
        match directive.clause(ClauseKind::Default) {
            Some(_) => _ = fix.splice(region.node, clause.name.span(), "shared"),
            None => remove_clause(&mut fix, region.node, clause),
        }
    }
    names.iter().filter(|_| region.has(Leaf::Target)).try_for_each(|name| host.add(cx, region, name, &prefix))?;
    cx.propose(region.node, host.around(region, fix)?)
}

fn check_defaultmap(cx: &Context, region: Region) -> Proof<()> {
    let Some(map) = region.directive().default_maps().find(|map| map.behaviour == Implicitly::Firstprivate) else {
        return Ok(());
    };
    let clause = map.clause;
    let (mut host, prefix) = (HostCopies::default(), cx.prefix(region.ids()));
    // For scalars, this is what OpenMP does anyway.
    if map.category != Some(VariableCategory::Scalar) {
        region.require_bound()?;
        region.node.require_understood(region.contents())?;
        for (name, variable) in unlisted_variables(region)? {
            let is_on_device = variable
                .is_declare_target()
                .ok_or_else(|| reason!("without its module's source, `{name}` may be `declare target`"))?;
            if !is_on_device && (map.category.is_none() || map.covers(category_of(&variable)?)) {
                host.add(cx, region, name, &prefix)?;
            }
        }
    }
    let mut fix = Fix::new(reason!("carried out `{}` by hand", clause.text));
    remove_clause(&mut fix, region.node, clause);
    cx.propose(region.node, host.around(region, fix)?)
}

/// The variables from outside a kernel that it uses, and that none of its directive's clauses lists.
fn unlisted_variables<'a>(region: Region<'a>) -> Proof<Vec<(&'a Fragment, Entity<'a>)>> {
    region.require_known_names()?;
    let clauses = || region.directive.clauses.iter().filter(|clause| clause.kind != ClauseKind::Shared);
    let mut variables = region.outer_variables();
    variables.retain(|(name, _)| !clauses().any(|clause| clause.lists(name.lower())));
    Ok(variables)
}

fn category_of(variable: &Entity) -> Proof<VariableCategory> {
    Ok(match (variable.rank()?, variable.category()?) {
        _ if variable.has(Attributes::POINTER) => VariableCategory::Pointer,
        _ if variable.has(Attributes::ALLOCATABLE) => VariableCategory::Allocatable,
        (0, Category::Integer | Category::Real | Category::Complex | Category::Logical) => VariableCategory::Scalar,
        _ => VariableCategory::Aggregate,
    })
}
