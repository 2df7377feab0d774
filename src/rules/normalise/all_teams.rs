//! Gives a kernel's loops to all teams, where it has asked for only one.

use itertools::Itertools;

use crate::analysis::{first_unwritten_reads, is_passed_by_value};
use crate::codegen::{Destination, Scalariser, Split, constant_size};
use crate::edit::Fix;
use crate::kernel::{Loop, Nest, Site, observed_reductions};
use crate::message::{Proof, reason, require};
use crate::omp::{Clause, ClauseKind, DefaultSharing, Leaf};
use crate::rules::context::Context;
use crate::rules::cure::constructs::cycle;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Node, Region};
use crate::syntax::{Construct, Expr, Fragment, Stmt};
use crate::{Profile, Status, Variant};

pub static RULE: Rule = Rule {
    name: "all-teams",
    summary: "Spreads the loops of a `target` without `teams` over the whole device",
    profile: Profile::Build,
    phase: Phase::Normalise,
    defects: &[],
    doc: include_str!("all_teams.md"),
    unmet: Status::Declined,
    checks: &[Check::Site(check)],
};

/// One team does this many iterations in about the time of a launch.
const FEW_ITERATIONS: i64 = 1024;

/// What a kernel consists of, apart from `parallel` directives and IF constructs that the host can decide.
enum Part<'a> {
    Loop(Nest<'a>),
    Assignment(Node<'a>, &'a Expr),
    /// A mapped scalar in a condition, whose value the host must fetch.
    Switch(Node<'a>, &'a Fragment),
}

fn check(cx: &Context, site: &Site) -> Proof<()> {
    let is_wanted = |kernel: &Region| {
        cx.choice(site.anchor).variant != Some(Variant::AsWritten)
            && !kernel.node.unit().is_device_procedure()
            && !site.regions().any(|region| region.has(Leaf::Teams))
    };
    let Some(kernel) = site.kernel().filter(is_wanted) else { return Ok(()) };
    let is_large_array = |node: Node| match node.syntax() {
        Stmt::Assignment { target, .. } => is_large_array(cx, node, target),
        _ => false,
    };
    let has_large_loop =
        site.regions().any(|region| region.has(Leaf::Do) && Nest::of(region).ok().is_none_or(|nest| is_large(&nest)));
    if !has_large_loop && !kernel.node.outermost(kernel.contents()).any(is_large_array) {
        return Ok(());
    }
    kernel.node.require_understood(kernel.contents())?;
    let parts = parts(site, kernel)?;
    for part in &parts {
        if let Part::Loop(nest) = part {
            require_any_team_can_run(cx, nest, kernel)?;
        }
    }
    let mut fix = Fix::new("spread the work over all teams");
    match &parts[..] {
        [Part::Loop(nest)] if nest.region.and_wrappers().any(|outer| outer.at == kernel.at) => {
            widen(&mut fix, nest, kernel)
        }
        _ => split(cx, &mut fix, &parts, kernel)?,
    }
    fix.claim(kernel.ids());
    cx.propose(kernel.node, fix)
}

fn is_large(nest: &Nest) -> bool {
    let trips = Loop::constant_trips_of(&nest.loops);
    trips.is_none_or(|trips| trips > FEW_ITERATIONS) || nest.statements().any(|node| node.opens(Construct::Do))
}

fn is_large_array<'a>(cx: &Context, at: Node<'a>, target: &'a Expr) -> bool {
    let size = || Scalariser::new(cx, at).operand(target).map(|array| constant_size(&array.shape));
    at.is_scalar(target) == Ok(false) && size().is_ok_and(|size| size.is_none_or(|size| size > FEW_ITERATIONS))
}

fn parts<'a>(site: &Site<'a>, kernel: Region<'a>) -> Proof<Vec<Part<'a>>> {
    let (mut parts, mut done) = (Vec::new(), kernel.at);
    for node in kernel.node.span_of(site.ids.clone()) {
        require!(node.arm == kernel.node.arm, "line {} is under a preprocessor condition", node.line());
        let is_parallel = || {
            node.enclosing_regions()
                .chain(node.region())
                .any(|outer| outer.at >= kernel.at && outer.has(Leaf::Parallel))
        };
        match (node.region(), node.syntax()) {
            _ if node.id < done => {}
            (Some(region), _) if region.has(Leaf::Do) && is_parallel() => {
                done = region.last + 1;
                parts.push(Part::Loop(Nest::of(region)?));
            }
            (Some(region), _) => {
                region.require_bound()?;
                let is_plain = region
                    .directive
                    .leaves
                    .iter()
                    .all(|leaf| matches!(leaf, Leaf::Target | Leaf::Parallel | Leaf::Barrier));
                require!(is_plain, "the `{}` at line {} needs one team", region.directive.name, node.line());
            }
            (_, Stmt::Assignment { target, .. }) if !is_parallel() => parts.push(Part::Assignment(node, target)),
            (_, Stmt::If { condition, action: None }) => parts.extend(switches(kernel, node, condition)?),
            (_, Stmt::Branch(conditions)) => {
                conditions
                    .iter()
                    .try_for_each(|condition| switches(kernel, node, condition).map(|more| parts.extend(more)))?;
            }
            (_, Stmt::Plain) if !node.opens(Construct::Block) => {}
            _ => return Err(reason!("line {} is in no worksharing loop", node.line())),
        }
    }
    Ok(parts)
}

fn switches<'a>(kernel: Region<'a>, at: Node<'a>, condition: &'a Expr) -> Proof<Vec<Part<'a>>> {
    let effects = at.effects_of(condition);
    let unknown = effects.accesses.iter().filter(|access| !kernel.agrees_with_host(at, access.designator));
    let fetched = unknown.map(|access| {
        let is_fixed = at.variable(access.name)?.rank()? == 0 && !kernel.may_write(access.name.lower());
        require!(
            is_fixed && kernel.directive.lists(ClauseKind::Map, access.name.lower()),
            "only the device can decide line {}",
            at.line()
        );
        Ok(Part::Switch(at, access.name))
    });
    require!(effects.calls_only_intrinsics(), "line {} calls a procedure", at.line());
    fetched.collect()
}

/// The loop's directive and the others between it and the kernel's, from the innermost.
fn owners<'a>(nest: &Nest<'a>, kernel: Region) -> Vec<Region<'a>> {
    nest.region.and_ancestors().take_while(|outer| outer.at >= kernel.at).collect()
}

/// Checks that nothing can tell which thread runs an iteration, and that no iteration waits for another.
fn require_any_team_can_run(cx: &Context, nest: &Nest, kernel: Region) -> Proof<()> {
    use ClauseKind::*;
    let (region, owners) = (nest.region, owners(nest, kernel));
    require!(owners.iter().filter(|outer| outer.has(Leaf::Parallel)).count() == 1, "its `parallel` is inside another");
    for (owner, clause) in
        owners.iter().flat_map(|owner| owner.directive().clauses.iter().map(move |clause| (owner, clause)))
    {
        let is_by_value = |name: &Fragment| {
            !kernel.may_write(name.lower())
                && owner.node.variable(name).is_ok_and(|own| is_passed_by_value(kernel, &own))
        };
        let is_harmless = match clause.kind {
            _ if is_for_target(*owner, clause) => true,
            Private => owner.has(Leaf::Parallel) || owner.has(Leaf::Do),
            Firstprivate => clause.items().iter().all(is_by_value),
            Default => owner.directive.default_sharing() == Some(DefaultSharing::Shared),
            Reduction => {
                let is_mapped =
                    |item: &Fragment| owner.at == kernel.at || kernel.directive.lists(Map, item.base_name());
                region.and_wrappers().any(|outer| outer.at == owner.at)
                    && clause.items().iter().all(is_mapped)
                    && !clause.has_modifier()
            }
            kind => matches!(kind, Shared | Collapse | Schedule | Nowait | ProcBind | Safelen | Simdlen),
        };
        require!(is_harmless, "it has `{}`", clause.text);
    }
    // flang sizes the grid from the bounds on the host.
    if let Some((at, bound)) = nest.bounds().find(|(at, bound)| !kernel.agrees_with_host(*at, bound)) {
        return Err(reason!("the host may have another value of `{bound}` at line {}", at.line()));
    }
    let is_atomic =
        |inner: Region| matches!(inner.directive.leaves[..], [Leaf::Atomic | Leaf::Simd | Leaf::DeclareTarget]);
    if let Some(inner) = region.nested().chain(region.called_regions()).find(|inner| !is_atomic(*inner)) {
        return Err(reason!("the `{}` at {} needs one team", inner.directive.name, inner.node.line_and_file()));
    }
    let calls_openmp = |node: Node| node.effects().calls.iter().any(|call| call.name.text.lower().starts_with("omp_"));
    require!(
        !nest.may_ask_for_ids() && region.node.first_reaching(nest.body.clone(), calls_openmp).is_none(),
        "it may ask OpenMP which thread runs it"
    );
    require!(
        owners.iter().all(|owner| observed_reductions(*owner).is_empty()),
        "it uses a partial result of a reduction"
    );
    let mut privates = owners.iter().flat_map(|owner| owner.directive.items(Private)).collect_vec();
    privates.retain(|name| !nest.is_index(name.lower()));
    if let Some(read) = first_unwritten_reads(region.node, nest.body.clone(), &privates).into_iter().flatten().next() {
        return Err(reason!("line {} may read what an earlier iteration left in a private variable", read.line()));
    }
    let is_reduced = |name: &Fragment| owners.iter().any(|owner| owner.directive.lists(Reduction, name.lower()));
    let mut shared = region
        .shared_scalar_writes()
        .into_iter()
        .filter(|(_, name)| !is_reduced(name) && !kernel.directive.lists(Map, name.lower()));
    if let Some((node, name)) = shared.next() {
        return Err(reason!("line {} writes `{name}`, which is neither private nor mapped", node.line()));
    }
    require!(
        nest.cycles().next().is_none() || cycle::RULE.is_chosen(cx.settings),
        "flang rejects CYCLE under `distribute`"
    );
    Ok(())
}

fn is_for_target(owner: Region, clause: &Clause) -> bool {
    use ClauseKind::*;
    owner.has(Leaf::Target)
        && match clause.kind {
            If => !owner.has(Leaf::Parallel) || clause.construct() == Some(Leaf::Target),
            kind => matches!(kind, Map | Defaultmap | Device | Depend | IsDevicePtr | HasDeviceAddr | Nowait),
        }
}

/// A directive for all teams, with the clauses that still mean something.
fn directive(nest: &Nest, kernel: Region) -> String {
    use ClauseKind::*;
    let clauses = owners(nest, kernel).into_iter().flat_map(|owner| &owner.directive().clauses);
    let privates = clauses.clone().filter(|clause| clause.kind == Private).flat_map(Clause::items);
    let privates = privates.unique_by(|name| name.compact()).join(", ");
    let others = clauses
        .filter(|clause| matches!(clause.kind, Reduction | Collapse | Safelen | Simdlen))
        .map(|clause| clause.text.to_string());
    let clauses = (!privates.is_empty()).then(|| format!("private({privates})")).into_iter().chain(others).join(" ");
    format!("teams distribute parallel do{} {clauses}", if nest.region.has(Leaf::Simd) { " simd" } else { "" })
}

/// For a kernel that is one loop. A separate `target` stays, since its clauses may name the same variables.
fn widen(fix: &mut Fix, nest: &Nest, kernel: Region) {
    let mut words = directive(nest, kernel);
    if kernel.has(Leaf::Parallel) {
        let own = kernel.directive().clauses.iter().filter(|clause| is_for_target(kernel, clause));
        words = format!("target {words} {}", own.map(|clause| &clause.text).join(" "));
    }
    for owner in owners(nest, kernel).into_iter().filter(|owner| owner.directive.leaves != [Leaf::Target]) {
        for node in owner.directive_and_end() {
            fix.replace(
                node,
                if node == nest.region.node { format!("!$omp {}", words.trim_end()) } else { String::new() },
            );
        }
    }
}

/// The end of each new kernel stands in for the barrier after its loop.
fn split(cx: &Context, fix: &mut Fix, parts: &[Part], kernel: Region) -> Proof<()> {
    let is_for_all = |clause: &&Clause| {
        matches!(clause.kind, ClauseKind::Map | ClauseKind::Device) || !is_for_target(kernel, clause)
    };
    if let Some(clause) = kernel.directive().clauses.iter().find(|clause| !is_for_all(clause)) {
        return Err(reason!("`{}` would not hold across several kernels", clause.text));
    }
    Destination::of(kernel)?;
    kernel.require_known_names()?;
    let is_plain =
        |variable: &Entity| variable.is_number() && !variable.has(Attributes::OPTIONAL | Attributes::POINTER);
    if let Some((name, _)) = kernel.outer_variables().iter().find(|(_, variable)| !is_plain(variable)) {
        return Err(reason!(
            "`{name}` is a record, a string, a pointer or optional, which several kernels may map differently"
        ));
    }
    let mut split = Split::new(cx, kernel);
    let mut kept = Vec::new();
    for part in parts {
        match part {
            Part::Loop(nest) => {
                let (region, owners) = (nest.region, owners(nest, kernel));
                let shares = |name: &str| {
                    region.node.span_of(region.contents()).any(|node| node.mentions(name))
                        && !region.has_loop_index(name)
                        && !owners.iter().any(|owner| owner.directive.lists(ClauseKind::Private, name))
                };
                let words = format!("!$omp target {} {}", directive(nest, kernel), split.clauses(&shares));
                fix.replace(region.node, words.trim_end());
                kept.push(region.ids());
                region.end_node().into_iter().for_each(|end| _ = fix.delete(end));
            }
            Part::Switch(node, name) => _ = fix.splice(*node, name.span(), split.fetch(cx, *node, name)?),
            Part::Assignment(node, target) => {
                let code = split.assignment(*node, target);
                fix.replace(
                    *node,
                    code.ok_or_else(|| reason!("line {} does not assign element by element", node.line()))?,
                );
            }
        }
    }
    for region in
        [kernel].into_iter().chain(kernel.nested()).filter(|region| !kept.iter().any(|ids| ids.contains(&region.at)))
    {
        region.directive_and_end().for_each(|directive| _ = fix.delete(directive));
    }
    fix.enclose(kernel.node, kernel.last_node(), &split.data_region());
    Ok(())
}
