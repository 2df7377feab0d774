//! Gives a kernel the addresses and strides of its arrays as arguments, in place of their descriptors.

use itertools::Itertools;

use crate::analysis::{Access, Mode};
use crate::codegen::{FlatArrays, HostAnswers, Returned, into_one_arm, is_known_on_host};
use crate::edit::Fix;
use crate::kernel::Site;
use crate::message::{Proof, listed, reason, require};
use crate::omp::{ClauseKind, DefaultSharing, Implicitly, Leaf, MapType, Modifier};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Node, Region};
use crate::source::words::mentions;
use crate::syntax::{Expr, ExprKind, Fragment, Head};
use crate::{Profile, Status, Variant};

pub static RULE: Rule = Rule {
    name: "descriptors",
    summary: "Passes arrays to a kernel without their descriptors, which each launch would copy",
    profile: Profile::Build,
    phase: Phase::Optimise,
    defects: &[],
    doc: include_str!("descriptors.md"),
    unmet: Status::Declined,
    checks: &[Check::Site(check)],
};

/// The clauses that mean the same for the run of memory that holds an array.
const RENAMED_IN: [ClauseKind; 2] = [ClauseKind::Map, ClauseKind::HasDeviceAddr];

/// What a kernel does with an array.
enum Use<'a> {
    Element(&'a Expr, &'a [Expr]),
    /// `size` or a bound, with the type of the result.
    Inquiry(&'a Expr, String),
}

fn check(cx: &Context, site: &Site) -> Proof<()> {
    let is_wanted =
        |_: &Region| cx.choice(site.anchor).variant != Some(Variant::AsWritten) && !cx.settings.compiler.is_unoptimised;
    // On the host, LLVM could inline serial code, and would take the new names for other arrays.
    let is_parallel = |kernel: &Region| {
        let mut outermost = site.regions().filter(|region| region.and_wrappers().any(|outer| outer.at == kernel.at));
        outermost.any(|region| region.has(Leaf::Teams) || region.has(Leaf::Parallel))
    };
    let Some(kernel) = site.kernel().filter(is_wanted).filter(is_parallel) else { return Ok(()) };
    let mut arrays = kernel.outer_variables();
    arrays.retain(|(_, array)| {
        array.is_number()
            && array.has_descriptor()
            && array.rank().is_ok_and(|rank| rank > 0)
            && !array.is_associate_name()
    });
    if arrays.is_empty() {
        return Ok(());
    }
    require_plain_kernel(site, kernel)?;
    let accesses = site
        .statements()
        .flat_map(|node| node.effects().accesses.iter().map(move |access| (access.name.lower(), (node, access))));
    let accesses = accesses.into_group_map();
    let (mut fix, mut flat, mut passed, prefix) =
        (Fix::preparation(), FlatArrays::default(), Vec::new(), cx.prefix(kernel.ids()));
    let mut answers = HostAnswers::default();
    for (name, array) in &arrays {
        let own = accesses.get(name.lower()).into_iter().flatten();
        let returned = returned(kernel, name, own.clone().any(|(_, access)| access.mode.writes()));
        let uses = own.map(|&(node, access)| Ok((node, plain_use(kernel, node, access, array)?)));
        let proof = require_same_data(site, kernel, name, array).and_then(|()| uses.collect::<Proof<Vec<_>>>());
        let (uses, run) =
            match proof.and_then(|uses| Ok((uses, flat.add(cx, kernel.node, name, array, returned, &prefix)?))) {
                Ok(both) => both,
                Err(why) => {
                    cx.remark(kernel.node, Status::Declined, reason!("`{name}` keeps its descriptor: {}", why));
                    continue;
                }
            };
        for (node, one) in uses {
            match one {
                Use::Inquiry(call, type_text) => answers.evaluate(&mut fix, node, call, &type_text, &prefix),
                Use::Element(reference, subscripts) => {
                    let whole = reference.text.span();
                    let edges = subscripts
                        .iter()
                        .flat_map(|subscript| [subscript.text.span().start, subscript.text.span().end]);
                    let gaps = [whole.start].into_iter().chain(edges).chain([whole.end]).tuples();
                    gaps.zip(run.separators()).for_each(|((start, end), text)| _ = fix.splice(node, start..end, text));
                }
            }
        }
        let listed = RENAMED_IN
            .into_iter()
            .flat_map(|kind| kernel.directive.items(kind))
            .filter(|item| item.lower() == name.lower());
        listed.for_each(|item| _ = fix.splice(kernel.node, item.span(), &run.name));
        passed.push(name);
    }
    if passed.is_empty() {
        return Ok(());
    }
    fix.message = Some(reason!("passed {} by address and strides", listed(&passed)));
    let frame = answers.frame(&mut fix, kernel).holding(flat.frame(kernel, &prefix)?);
    fix.enclose(kernel.node, kernel.last_node(), &frame).claim(kernel.ids());
    cx.propose(kernel.node, into_one_arm(kernel)?.unwrap_or(fix))
}

fn returned(kernel: Region, name: &Fragment, is_written: bool) -> Returned {
    let maps = kernel.directive.maps().filter(|map| map.clause.items().iter().any(|item| item.lower() == name.lower()));
    let maps = maps.collect_vec();
    let has = |map_type| maps.iter().any(|map| map.map_type == map_type);
    if maps.iter().any(|map| map.has(Modifier::Present))
        || kernel.directive.lists(ClauseKind::HasDeviceAddr, name.lower())
    {
        Returned::Nothing
    } else if has(MapType::From) {
        Returned::Unsent
    } else if is_written && (maps.is_empty() || has(MapType::ToFrom)) {
        Returned::WhatWasSent
    } else {
        Returned::Nothing
    }
}

/// Checks that the kernel can take new variables, and treats all kinds of array alike.
fn require_plain_kernel(site: &Site, kernel: Region) -> Proof<()> {
    kernel.require_bound()?;
    kernel.node.require_understood(kernel.contents())?;
    if let Some(outer) = kernel.and_ancestors().skip(1).find(|outer| !outer.has(Leaf::TargetData)) {
        return Err(reason!("the kernel is inside the `{}` at line {}", outer.directive.name, outer.node.line()));
    }
    require!(!kernel.has_clause(ClauseKind::Nowait), "the kernel has `nowait`");
    if let Some(map) = kernel.directive.default_maps().find(|map| map.behaviour != Implicitly::Default) {
        return Err(reason!("the kernel has `{}`", map.clause.text));
    }
    let restricts =
        |region: Region| region.directive.default_sharing().is_some_and(|sharing| sharing != DefaultSharing::Shared);
    require!(!site.regions().any(restricts), "the kernel has a `default` clause");
    Ok(())
}

/// Checks that the kernel finds the same data by the host's address as by the descriptor.
fn require_same_data(site: &Site, kernel: Region, name: &Fragment, array: &Entity) -> Proof<()> {
    require!(!array.has(Attributes::OPTIONAL), "it is optional");
    require!(!array.is_assumed_size(), "its size is not known");
    require!(!array.has(Attributes::VOLATILE | Attributes::ASYNCHRONOUS), "it is volatile or asynchronous");
    let is_whole = |item: &Fragment| item.lower() == name.lower() || !mentions(item.lower(), name.lower());
    for region in site.regions() {
        let mut clauses = region.directive.clauses.iter().filter(|clause| mentions(clause.text.lower(), name.lower()));
        let other = clauses.find(|clause| !(RENAMED_IN.contains(&clause.kind) && clause.items().iter().all(is_whole)));
        require!(other.is_none(), "it is in `{}`", other.map_or("", |clause| clause.text.spelled()));
    }
    let is_translated =
        |outer: Region| outer.directive.lists_in(&[ClauseKind::UseDeviceAddr, ClauseKind::UseDevicePtr], name.lower());
    require!(
        kernel.directive.lists(ClauseKind::HasDeviceAddr, name.lower()) || !kernel.and_ancestors().any(is_translated),
        "a `target data` around the kernel gives it a device address"
    );
    // A launch renews the descriptor that device procedures use.
    let is_outside = |node: Node| !std::ptr::eq(node.file, kernel.node.file) || !site.ids.contains(&node.id);
    let may_use = |node: Node| node.has_unseen_effects() || is_outside(node) && node.mentions(array.name.lower());
    let is_global = array.is_declare_target() != Some(false);
    require!(
        !(is_global && array.has(Attributes::POINTER) || kernel.node.is_rebound_on_device(name.lower())),
        "device code may allocate it or point it elsewhere"
    );
    if let Some(caller) = is_global.then(|| kernel.node.first_reaching(kernel.contents(), may_use)).flatten() {
        return Err(reason!("a procedure that line {} calls may use it too", caller.line()));
    }
    Ok(())
}

/// Fails unless the reference means the same for a run of memory.
fn plain_use<'a>(kernel: Region<'a>, node: Node<'a>, access: &Access<'a>, array: &Entity) -> Proof<Use<'a>> {
    require!(
        node.variable(access.name).is_ok_and(|seen| seen == *array),
        "line {} gives its name another meaning",
        node.line()
    );
    let more = || reason!("line {} uses more than an element of it", node.line());
    require!(node.head() != Head::Specification, "line {} declares something with it", node.line());
    match &access.designator.kind {
        ExprKind::Name if access.mode == Mode::Inquire => {
            let calls = node.effects().calls.iter().filter(|call| call.is_intrinsic());
            let mut calls = calls.filter(|call| matches!(call.name.text.lower(), "size" | "lbound" | "ubound"));
            let call =
                calls.find(|call| std::ptr::eq(&raw const call.arguments[0], access.designator)).ok_or_else(more)?;
            let is_fixed = call.arguments[1..].iter().all(|other| is_known_on_host(kernel, node, other.value()));
            let reference = call
                .reference
                .filter(|reference| is_fixed && node.is_scalar(reference) == Ok(true))
                .ok_or_else(more)?;
            Ok(Use::Inquiry(reference, node.type_of(reference)?.declaration(kernel.node)?))
        }
        ExprKind::Apply(name, subscripts) if name.name().is_some() && node.is_scalar(access.designator) == Ok(true) => {
            let is_plain = !node.syntax().rebinds() && !node.mentions("c_loc");
            require!(is_plain, "line {} allocates it or points to it", node.line());
            Ok(Use::Element(access.designator, subscripts))
        }
        _ => Err(more()),
    }
}
