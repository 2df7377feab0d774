//! Cures the forms of `declare target` that flang misreads or forgets.

use itertools::Itertools;

use crate::analysis::would_be_passed_by_value;
use crate::codegen::{remove_clause, remove_items};
use crate::edit::Fix;
use crate::message::{Proof, listed, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Lookup, Region};
use crate::syntax::{Construct, Fragment};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "declare-target",
    summary: "Makes `declare target` mark what it names, in other files too",
    profile: Profile::Source,
    phase: Phase::Normalise,
    defects: &[Defect::DeclareTarget],
    doc: include_str!("declare_target.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    if region.has(Leaf::Target) {
        return map_scalars_of_other_files(cx, region);
    }
    if !region.has(Leaf::DeclareTarget) || region.node.hidden {
        return Ok(());
    }
    let (at, unit, names) = (region.node, region.node.unit(), region.directive.declared_names());
    if let Some(clause) = region.directive.clause(ClauseKind::Indirect) {
        let mut fix = Fix::new(reason!("dropped `{}`, which flang rejects", clause.text));
        remove_clause(&mut fix, at, clause);
        return cx.propose(at, fix);
    }
    let interface = unit.parent().filter(|parent| parent.opens(Construct::Interface));
    let marks_its_host = interface.is_some_and(|interface| !interface.unit().opens(Construct::Module));
    if let Some((name, interface)) = unit.unit_name().zip(interface).filter(|_| names.is_empty() && marks_its_host) {
        let mut fix = Fix::new(reason!("named `{name}`, so that the procedure around the interface is not marked"));
        let clauses = region.directive.clauses.iter().map(|clause| &clause.text).join(" ");
        let list = if clauses.is_empty() { format!("({name})") } else { format!(" to({name}) {clauses}") };
        require!(at.is_compiled_with(interface.last()), "it is under a preprocessor condition of its own");
        fix.delete(at).after(interface.last(), format!("!$omp declare target{list}")).share(interface.last());
        return cx.propose(at, fix);
    }
    let is_called = |name: &Fragment| {
        let mut calls = unit.mentions_of(name.lower()).flat_map(|node| &node.effects().calls);
        calls.any(|call| call.reference.is_none() && call.name.name() == Some(name.lower()))
    };
    let is_undeclared = |name: &&Fragment| {
        at.lookup(name.lower()) == Lookup::Undeclared && unit.unit_name().is_none_or(|own| own.lower() != name.lower())
    };
    let externals = names.iter().filter(is_undeclared).filter(|name| is_called(name)).collect_vec();
    if !externals.is_empty() {
        let mut fix =
            Fix::new(reason!("declared {} external, so that flang takes it for a subroutine", listed(&externals)));
        fix.before(at, format!("external :: {}", externals.iter().join(", ")));
        return cx.propose(at, fix);
    }
    unmark_local_allocatables(cx, region, &names)
}

/// Their descriptor is never attached. Unmarked, they are mapped like any other, which their kernels cannot tell.
fn unmark_local_allocatables(cx: &Context, region: Region, names: &[Fragment]) -> Proof<()> {
    let (at, unit) = (region.node, region.node.unit());
    let is_local = |name: &Fragment| {
        at.variable(name).is_ok_and(|variable| variable.scope == unit && variable.has(Attributes::ALLOCATABLE))
    };
    if unit.opens(Construct::Module) || !names.iter().any(is_local) {
        return Ok(());
    }
    let has_modifier = region.directive.clauses.iter().any(|clause| clause.qualifier().is_some());
    require!(!has_modifier, fault: "flang ignores `automap` here; map the array after you allocate it");
    let locals = names.iter().filter(|name| is_local(name)).collect_vec();
    for name in &locals {
        let is_seen = unit.mentions_of(name.lower()).any(|user| user.unit().is_device_procedure());
        require!(!is_seen, fault: "flang loses `{name}` in device procedures; declare it in a module");
    }
    let mut fix = Fix::new(reason!("left {} to be mapped by its kernels", listed(&locals)));
    if locals.len() == names.len() {
        fix.delete(at);
    } else {
        for kind in [ClauseKind::List, ClauseKind::To, ClauseKind::Enter, ClauseKind::Link] {
            remove_items(&mut fix, region, kind, is_local);
        }
    }
    cx.propose(at, fix)
}

/// A `.mod` file does not say what is `declare target`, so flang passes the host's value.
fn map_scalars_of_other_files(cx: &Context, kernel: Region) -> Proof<()> {
    let mut scalars = kernel.outer_variables();
    scalars.retain(|(name, variable)| {
        !std::ptr::eq(variable.scope.file, kernel.node.file)
            && would_be_passed_by_value(kernel, variable)
            && !kernel.directive.lists_in(&ClauseKind::PRIVATISING, name.lower())
            && !kernel.directive.lists(ClauseKind::Map, name.lower())
            && !kernel.has_loop_index(name.lower())
            && variable.is_declare_target() == Some(true)
    });
    if scalars.is_empty() {
        return Ok(());
    }
    kernel.require_bound()?;
    let names = scalars.iter().map(|(name, _)| name);
    let mut fix = Fix::new(reason!("made the kernel use the device's {}", listed(names.clone())));
    fix.add_clause(kernel.node, format!("map(tofrom: {})", names.format(", ")));
    cx.propose(kernel.node, fix)
}
