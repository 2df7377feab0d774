//! Finds data that is missing or out of date on one side.

use crate::analysis::{Mode, would_be_passed_by_value};
use crate::kernel::Site;
use crate::message::{Proof, listed, reason};
use crate::omp::{ClauseKind, Leaf, MapType, Transfer};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Node, Region};
use crate::source::Class;
use crate::syntax::{Construct, Expr, Fragment, Stmt};
use crate::{Profile, Status};

pub static RULE: Rule = Rule {
    name: "stale-data",
    summary: "Warns of data that a kernel may not find on the device, or that comes back wrong",
    profile: Profile::Source,
    phase: Phase::Lint,
    defects: &[],
    doc: include_str!("stale_data.md"),
    unmet: Status::Warning,
    checks: &[Check::Site(check)],
};

fn check(cx: &Context, site: &Site) -> Proof<()> {
    let Some(region) = site.anchor.region() else { return Ok(()) };
    if let Some((name, freeing)) = freed_component(region) {
        let trouble = reason!(
            "after {}, fetching all of `{name}` makes the freed component seem allocated",
            freeing.line_and_file()
        );
        cx.warn_now(region.node, reason!("{}; fetch its other components under associate names", trouble));
    }
    if !region.has(Leaf::Target) {
        return Ok(());
    }
    if let Some((node, pointer)) = unmapped_pointer(site, region) {
        let trouble = format!("nothing in this file maps what `{pointer}` points to, and OpenMP does not");
        cx.remark(node, Status::Warning, reason!("{trouble}; unless another file does, add `map({pointer})`"));
    }
    let mut scalars = region.unlisted_variables();
    scalars.retain(|(_, variable)| variable.has_no_source() && would_be_passed_by_value(region, variable));
    if !scalars.is_empty() {
        let trouble = format!(
            "the kernel gets the host's {}, even if it is `declare target`",
            listed(scalars.iter().map(|(name, _)| name))
        );
        cx.warn_now(
            region.node,
            reason!("{trouble}, since its module's source was not found; add that folder to `include` in offlift.toml"),
        );
    }
    Ok(())
}

/// A record that the directive fetches whole, with an earlier statement that frees a component after unmapping it.
/// The runtime restores the host's address of every component that it has ever attached.
fn freed_component(region: Region<'_>) -> Option<(Fragment, Node<'_>)> {
    let (at, directive) = (region.node, region.directive());
    let maps = directive.maps().filter(|map| map.map_type == MapType::From && region.has(Leaf::Transfer));
    let fetched = maps.flat_map(|map| map.clause.items().to_vec()).chain(directive.items(ClauseKind::From));
    let end = at.ancestors().filter(|outer| outer.opens(Construct::Do)).last().map_or(at.id, |outer| outer.last().id);
    fetched.filter(|item| !item.lower().contains('%')).find_map(|item| {
        let definition = at.variable(&item.base()).ok()?.derived_type().ok()??;
        definition.type_lifecycle().ok().filter(|life| life.allocatables || life.pointers)?;
        let frees = |node: Node| {
            unmapped_and_freed(node).any(|component| component.scope.qualified_name() == definition.qualified_name())
        };
        Some((item, at.first_reaching(at.unit().id..end, frees)?))
    })
}

/// The components that a statement deallocates, and that its procedure has taken off the device before.
fn unmapped_and_freed(node: Node<'_>) -> impl Iterator<Item = Entity<'_>> {
    let objects = match node.mentions("deallocate").then(|| node.syntax().action()) {
        Some(Stmt::Allocation(objects)) => &objects[..],
        _ => &[],
    };
    let is_unmapped = move |object: &&Expr| {
        let exits =
            node.regions_in(node.unit().id..node.id).filter(|exit| exit.directive.transfer() == Some(Transfer::Exit));
        exits.flat_map(|exit| exit.directive.items(ClauseKind::Map)).any(|item| item.compact() == object.text.compact())
    };
    objects
        .iter()
        .filter(is_unmapped)
        .filter_map(move |object| Some(node.designator(object).ok()?.last().entity.clone()))
}

/// A pointer component of a scalar record that a kernel uses, if no directive in sight names that component.
fn unmapped_pointer<'a>(site: &Site<'a>, kernel: Region<'a>) -> Option<(Node<'a>, &'a Expr)> {
    let may_map = |unit: Node, name: &str| {
        unit.mentions_of(name).any(|node| node.class == Class::Omp || node.hidden)
            || unit.mentions_of("unified_shared_memory").next().is_some()
    };
    site.statements().find_map(|node| {
        let accesses = node.effects().accesses.iter().filter(|access| access.mode != Mode::Inquire);
        accesses.filter(|access| access.designator.text.lower().contains('%')).find_map(|access| {
            let parts = node.designator(access.designator).ok()?.parts;
            let [record, pointer] = &parts[..] else { return None };
            let is_plain =
                record.subscripts.is_none() && pointer.subscripts.is_some() && pointer.entity.has(Attributes::POINTER);
            let is_outer = || node.copies(access.name).iter().all(|copy| copy.made_at.id < kernel.at);
            let module = || node.find_module_source(pointer.entity.scope.unit().unit_name()?.lower());
            let name = pointer.entity.name.lower();
            let is_unmapped = || !may_map(node.at(0), name) && module().is_none_or(|module| !may_map(module, name));
            let holds_device_address = || node.at(0).mentions_of("omp_target_alloc").next().is_some();
            (is_plain && is_outer() && is_unmapped() && !holds_device_address()).then_some((node, pointer.name))
        })
    })
}
