//! Cures `firstprivate` and `defaultmap(firstprivate)`.

use super::{by_hand, is_plain_scalar};
use crate::analysis::may_be_resident;
use crate::codegen::{HostCopies, remove_clause};
use crate::edit::Fix;
use crate::kernel::{Site, needs_own_copy};
use crate::message::{Proof, listed, reason};
use crate::omp::{ClauseKind, Implicitly, Leaf, VariableCategory};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Node, Region};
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
    checks: &[Check::Region(check), Check::Region(check_defaultmap), Check::Site(check_wide_scalars)],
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
        region.require_known_names()?;
        for (name, variable) in region.unlisted_variables() {
            let is_on_device = variable
                .is_declare_target()
                .ok_or_else(|| reason!("without its module's source, `{name}` may be `declare target`"))?;
            if !is_on_device && (map.category.is_none() || map.covers(variable.default_map_category())) {
                host.add(cx, region, name, &prefix)?;
            }
        }
    }
    let mut fix = Fix::new(reason!("carried out `{}` by hand", clause.text));
    remove_clause(&mut fix, region.node, clause);
    cx.propose(region.node, host.around(region, fix)?)
}

/// flang maps a scalar that is too wide to pass by value, so a kernel finds the copy that a directive has left.
fn check_wide_scalars(cx: &Context, site: &Site) -> Proof<()> {
    let maps_scalars =
        |kernel: &Region| kernel.directive.default_maps().any(|map| map.covers(VariableCategory::Scalar));
    let Some(kernel) = site.kernel().filter(|kernel| !maps_scalars(kernel)) else { return Ok(()) };
    let is_mapped_here = |name: &Fragment| {
        let mut directives = kernel.node.unit().mentions_of(name.lower()).filter_map(Node::region);
        directives.any(|region| !region.has(Leaf::Target) && region.directive.lists(ClauseKind::Map, name.lower()))
    };
    let mut scalars = kernel.unlisted_variables();
    scalars.retain(|(name, variable)| {
        variable.category() == Ok(Category::Complex)
            && variable.kind() != Some(4)
            && variable.default_map_category() == VariableCategory::Scalar
            && !variable.has(Attributes::OPTIONAL)
            && variable.is_declare_target() == Some(false)
            && !kernel.nested().any(|inner| inner.directive.lists_in(&ClauseKind::PRIVATISING, name.lower()))
            && if cx.is_build() { may_be_resident(variable) } else { is_mapped_here(name) }
    });
    if scalars.is_empty() {
        return Ok(());
    }
    let (mut host, prefix) = (HostCopies::default(), cx.prefix(kernel.ids()));
    scalars.iter().try_for_each(|(name, _)| host.add(cx, kernel, name, &prefix))?;
    let fix = Fix::new(reason!("gave the kernel the host's {}", listed(scalars.iter().map(|(name, _)| name))));
    cx.propose(kernel.node, host.around(kernel, fix)?)
}
