//! Runs each phase of an ordered loop as a kernel of its own, over a batch of iterations at a time.

use itertools::Itertools;

use super::phases::Phases;
use crate::analysis::{Mode, first_unwritten_reads, is_passed_by_value};
use crate::codegen::{Declarations, Frame, Space, local_copy, require_assignable};
use crate::edit::Fix;
use crate::kernel::{Loop, Nest};
use crate::message::{Proof, reason, require};
use crate::omp::{Clause, ClauseKind, Leaf, Modifier};
use crate::rules::context::Context;
use crate::sema::{Attributes, Redeclaration};
use crate::syntax::Fragment;

/// The most array elements in one batch's buffers, and the least iterations in a batch.
const BUFFER_ELEMENTS: i64 = 1 << 21;
const MIN_BATCH: i64 = 256;

/// A private variable.
struct Private {
    name: Fragment,
    declaration: Redeclaration,
    /// Where a later phase needs its value: the buffer, which has one more dimension.
    buffer: Option<String>,
    elements: i64,
}

pub fn propose(cx: &Context, nest: &Nest, phases: &Phases, mut fix: Fix) -> Proof<()> {
    let (region, p) = (nest.region, cx.prefix(nest.region.ids()));
    require_splittable(nest, phases)?;
    let (space, privates) = (Space::new(nest, &p)?, privates(cx, nest, phases, &p)?);
    let results = results(nest, phases)?;
    if let Some(preparation) = nest.preparation()? {
        return cx.propose(region.node, preparation);
    }
    let device = region.directive.clauses_of(ClauseKind::Device).map(|clause| clause.text.to_string());
    let unmapped = results
        .iter()
        .filter(|(name, ..)| !region.directive.lists(ClauseKind::Map, name.lower()))
        .map(|(name, ..)| format!("map(tofrom: {name})"));
    let maps = region
        .directive
        .clauses_of(ClauseKind::Map)
        .map(|clause| clause.text.to_string())
        .chain(unmapped)
        .chain(device)
        .join(" ");
    // Marks the iterations that no CYCLE has ended.
    let goes_on = nest.cycles().next().map(|_| format!("{p}goes_on"));
    let buffers = privates.iter().filter_map(|private| Some((private.buffer.clone()?, private.declaration.clone())));
    let flags = goes_on.clone().map(|name| (name, Redeclaration { type_text: "logical".into(), shape: String::new() }));
    let buffers: Vec<_> = buffers.chain(flags).collect();
    let batch = (BUFFER_ELEMENTS
        / privates
            .iter()
            .filter(|private| private.buffer.is_some())
            .map(|private| private.elements)
            .sum::<i64>()
            .max(1))
    .max(MIN_BATCH);

    let mut locals = space.declarations();
    locals.variables("integer(8)", ["from", "size", "slot"].map(|stem| format!("{p}{stem}")));
    for (name, declaration) in &buffers {
        locals.variable(
            format!("{}, allocatable", declaration.type_text),
            format!("{name}(:{})", ", :".repeat(declaration.rank())),
        );
    }
    let mut set_up = match has_host_bounds(nest) {
        true => space.set_up(),
        false => Frame::directive("target", format!("{maps} map(from: {})", space.variables().join(", ")))
            .around(space.set_up()),
    };
    let trips = space.trips();
    set_up += &format!("{p}size = {trips}\nif ({p}size > {batch}) {p}size = {batch}\n");
    for (name, declaration) in &buffers {
        set_up += &format!(
            "allocate ({name}({}))\n",
            [format!("{p}size").as_str(), declaration.bounds()].iter().filter(|part| !part.is_empty()).join(", ")
        );
    }
    let allocations = buffers.iter().map(|(name, _)| format!("map(alloc: {name})")).join(" ");
    let has_data = !allocations.is_empty() || maps.contains('(') && region.has_clause(ClauseKind::Map);
    let data =
        if has_data { Frame::directive("target data", format!("{maps} {allocations}")) } else { Frame::default() };
    let batches = Frame::repeat(format!("do {p}from = 0, {trips} - 1, {batch}"))
        .first(format!("if ({p}size > {trips} - {p}from) {p}size = {trips} - {p}from"));
    let on_host = Frame::block(&locals).first(set_up).holding(data).holding(batches);

    let mut around: [Frame; 3] = Default::default();
    let working: Vec<_> = (0..3).filter(|&phase| phase == 1 || phases.has_work(phase)).collect();
    for &phase in &working {
        let uses = |private: &Private, phase| phases.statements(phase).any(|node| node.mentions(private.name.lower()));
        let is_used_in =
            |private: &Private, mut others: std::ops::Range<usize>| others.any(|other| uses(private, other));
        let own: Vec<_> =
            privates.iter().filter(|private| nest.is_index(private.name.lower()) || uses(private, phase)).collect();
        let (mut loads, mut stores) = (String::new(), String::new());
        for (private, buffer) in own.iter().filter_map(|private| Some((private, private.buffer.as_ref()?))) {
            let element = format!("{buffer}({p}slot{})", ", :".repeat(private.declaration.rank()));
            loads.extend(is_used_in(private, 0..phase).then(|| format!("{} = {element}\n", private.name)));
            stores.extend(is_used_in(private, phase + 1..3).then(|| format!("{element} = {}\n", private.name)));
        }
        let mut guard = Frame::default();
        if let Some(goes_on) = &goes_on {
            if phase != working[0] {
                guard = Frame::when(format!("{goes_on}({p}slot)"));
            }
            guard = guard.first(format!("{goes_on}({p}slot) = .false."));
            stores += &format!("{goes_on}({p}slot) = .true.\n");
        }
        let run = nest.enclose(cx, &mut fix, phases.runs[phase].clone(), &stores)?;
        let reductions = results.iter().filter(|result| result.1 == phase).map(|result| &result.2).join(" ");
        let kernel = match phase {
            1 => Frame::directive("target", &maps),
            _ => Frame::default().first(format!("!$omp target teams distribute parallel do {maps} {reductions}")),
        };
        let mut locals = Declarations::default();
        own.iter().for_each(|private| _ = locals.like(&private.name, &private.declaration));
        let slots = Frame::repeat(format!("do {p}slot = 1, {p}size")).holding(Frame::block(&locals));
        let decode = space.decode(&format!("({p}from + {p}slot - 1)"));
        around[phase] = kernel.holding(slots).holding(guard).first(decode).first(loads).holding(run);
    }
    let [before, ordered, after] = around;
    let at = nest.innermost();
    fix.before(at.at(phases.runs[1].start), [before.close(), ordered.open()].concat())
        .after(at.at(phases.runs[1].end - 1), [ordered.close(), after.open()].concat());
    nest.replace(&mut fix, &on_host, &Frame::default(), &Frame::new(before.open(), after.close()));
    cx.propose(region.node, fix)
}

fn require_splittable(nest: &Nest, phases: &Phases) -> Proof<()> {
    use crate::omp::ClauseKind::*;
    let (region, directive) = (nest.region, nest.region.directive());
    require!(region.has(Leaf::Target), "it is part of a larger kernel");
    let is_plain = |clause: &Clause| match clause.kind {
        Map => !clause.has(Modifier::Always),
        Default => !directive.privatises_by_default(),
        kind => matches!(kind, Ordered | Private | Shared | Device | Collapse | Schedule | NumThreads | Reduction),
    };
    if let Some(clause) = directive.clauses.iter().find(|clause| !is_plain(clause)) {
        return Err(reason!("of `{}`", clause.text));
    }
    require!(!region.has_clause(Nowait), "of `nowait`");
    require!(!nest.shows_its_schedule(), "it can tell which thread runs an iteration");
    require!(
        region.nested().all(|inner| matches!(inner.directive.leaves[..], [Leaf::Ordered | Leaf::Atomic | Leaf::Simd])),
        "it holds other constructs"
    );
    if let Some(name) = region.written_values().first() {
        return Err(reason!("`{name}` would not pass from one kernel to the next"));
    }
    let has_threads = !region.has_clause(NumThreads) || region.constant(NumThreads).is_some_and(|count| count > 1);
    phases.require_independent(!has_threads || nest.static_share(Schedule).is_some())
}

fn privates(cx: &Context, nest: &Nest, phases: &Phases, prefix: &str) -> Proof<Vec<Private>> {
    let at = nest.innermost();
    let names: Vec<_> = nest
        .loops
        .iter()
        .map(|Loop { counter, .. }| counter.index.text.clone())
        .chain(nest.region.directive.items(ClauseKind::Private))
        .chain(nest.region.loop_indices().iter().cloned())
        .unique_by(Fragment::compact)
        .collect();
    let reads = [1, 2].map(|phase| first_unwritten_reads(at, phases.runs[phase].clone(), &names));
    let privates = names.into_iter().enumerate().map(|(position, name)| {
        let (variable, declaration) = local_copy(cx, at, &name)?;
        let lifecycle = variable.lifecycle()?;
        require!(
            !lifecycle.default_values && !lifecycle.pointers && !variable.has(Attributes::TARGET),
            "the private `{name}` has default values or takes part in pointers"
        );
        let crosses = !nest.is_index(name.lower()) && reads.iter().any(|reads| reads[position].is_some());
        crosses.then(|| require_assignable(at, &variable)).transpose()?;
        let elements = variable.element_count().ok_or_else(|| reason!("the size of `{name}` is not known"))?;
        Ok(Private { buffer: crosses.then(|| format!("{prefix}buffer{}", position + 1)), name, declaration, elements })
    });
    privates.collect()
}

/// Each reduction variable, with the one phase that updates it and its clause there.
fn results(nest: &Nest, phases: &Phases) -> Proof<Vec<(Fragment, usize, String)>> {
    let results = nest.region.directive().reductions().map(|(clause, name)| {
        let users = (0..3).filter(|&phase| phases.statements(phase).any(|node| node.mentions(name.base_name())));
        let phase = users.at_most_one().map_err(|_| reason!("more than one part of the loop updates `{name}`"))?;
        let operator = clause.qualifier().map(|operator| operator.to_string()).unwrap_or_default();
        Ok((name.clone(), phase.unwrap_or(1), format!("reduction({operator}: {name})")))
    });
    results.collect()
}

/// Whether the host has the values that the kernel would see in the loop's bounds.
fn has_host_bounds(nest: &Nest) -> bool {
    nest.bounds().all(|(header, bound)| {
        header.effects_of(bound).accesses.iter().filter(|access| access.mode != Mode::Inquire).all(|access| {
            header.macro_named(access.name).is_some()
                || header.variable(access.name).is_ok_and(|variable| {
                    variable.has(Attributes::PARAMETER) || is_passed_by_value(nest.region, &variable)
                })
        })
    })
}
