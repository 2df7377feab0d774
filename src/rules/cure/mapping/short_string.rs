//! Cures short strings that a kernel uses without a clause.

use crate::edit::Fix;
use crate::kernel::Site;
use crate::message::{Proof, listed, reason};
use crate::omp::{ClauseKind, Implicitly, MapType, VariableCategory};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Entity, Region};
use crate::syntax::{Category, argument};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "short-string",
    summary: "Gives a kernel all the characters of a short string",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::ShortString],
    doc: include_str!("short_string.md"),
    unmet: Status::Error,
    checks: &[Check::Site(check)],
};

fn check(cx: &Context, site: &Site) -> Proof<()> {
    let Some(kernel) = site
        .kernel()
        .filter(|kernel| !kernel.directive.default_maps().any(|map| map.covers(VariableCategory::Aggregate)))
    else {
        return Ok(());
    };
    let mut strings = kernel.outer_variables();
    strings.retain(|(name, variable)| {
        is_short(variable, if kernel.may_write(name.lower()) && maps_scalars(kernel) { 1 } else { 2 })
            && !kernel.directive.lists_in(&[ClauseKind::Map, ClauseKind::HasDeviceAddr], name.lower())
            && !kernel.directive.lists_in(&ClauseKind::PRIVATISING, name.lower())
    });
    if strings.is_empty() {
        return Ok(());
    }
    kernel.require_bound()?;
    let mut fix = Fix::new(reason!("mapped {}", listed(strings.iter().map(|(name, _)| name))));
    for (name, _) in &strings {
        // A dummy that is only read may stand for a constant, which cannot be written back.
        let map_type = if kernel.may_write(name.lower()) { MapType::ToFrom } else { MapType::To };
        fix.add_clause(kernel.node, format!("map({map_type}: {name})"));
    }
    cx.propose(kernel.node, fix)
}

/// Whether flang may pass it by value.
fn is_short(variable: &Entity, least: i64) -> bool {
    let length = || {
        let (scope, spec) = variable.type_spec().ok()?;
        argument(&spec.parameters, 0, "len").map_or(Some(1), |length| scope.integer(length))
    };
    variable.category() == Ok(Category::Character)
        && variable.rank() == Ok(0)
        && !variable.has_descriptor()
        && (variable.symbol.length.is_some() || length().is_some_and(|length| (least..=8).contains(&length)))
}

/// Then even one character must come back.
fn maps_scalars(kernel: Region) -> bool {
    kernel
        .directive
        .default_maps()
        .any(|map| map.covers(VariableCategory::Scalar) && map.behaviour == Implicitly::Mapped)
}
