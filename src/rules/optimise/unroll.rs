//! Unrolls the loops that keep small private arrays out of registers.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::analysis::{Access, Mode};
use crate::edit::Fix;
use crate::kernel::{Loop, Nest, Site, Trips};
use crate::message::{Proof, listed, reason, require};
use crate::rules::context::Context;
use crate::rules::cure::require_no_conflict;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Lookup, Node};
use crate::source::Class;
use crate::source::words::names;
use crate::syntax::{ExprKind, Stmt};
use crate::{Profile, Status, Variant};

pub static RULE: Rule = Rule {
    name: "unroll",
    summary: "Unrolls short constant loops over private arrays, so that the arrays become registers",
    profile: Profile::Build,
    phase: Phase::Optimise,
    defects: &[],
    doc: include_str!("unroll.md"),
    unmet: Status::Declined,
    checks: &[Check::Site(check)],
};

/// The 256 vector registers of a lane. Few arrays are live at once, which leaves room for the rest.
const REGISTER_BYTES: i64 = 1024;
const MAX_TRIPS: i64 = 32;
/// Statements in one loop after unrolling it and the constant loops in it.
const MAX_UNROLLED_STATEMENTS: i64 = 1000;

/// A private array, with the loops whose indices appear in its subscripts.
struct Array<'a> {
    entity: Entity<'a>,
    bytes: i64,
    loops: Proof<Vec<(Node<'a>, Trips)>>,
}

fn check(cx: &Context, site: &Site) -> Proof<()> {
    if cx.choice(site.anchor).variant.is_some_and(|variant| variant < Variant::GridUnrolled) {
        return Ok(());
    }
    let mut budget = REGISTER_BYTES;
    let mut unrolled: Vec<(Node, Trips, String)> = Vec::new();
    for array in private_arrays(site).into_iter().sorted_by_key(|array| array.bytes) {
        let name = array.entity.name.to_string();
        let fitting = array.loops.and_then(|loops| {
            require!(array.bytes <= budget, "the register budget of {REGISTER_BYTES} bytes is spent");
            Ok(loops)
        });
        match fitting {
            Ok(loops) => {
                budget -= array.bytes;
                unrolled.extend(loops.into_iter().map(|(header, trips)| (header, trips, name.clone())));
            }
            Err(why) => cx.remark(site.anchor, Status::Declined, reason!("`{name}` stays in memory: {}", why)),
        }
    }
    unrolled.retain(|(header, ..)| !has_own_directive(*header));
    if !unrolled.is_empty() {
        require_no_conflict(cx, site.anchor, site.ids.clone())?;
    }
    let mut fix =
        Fix::new(reason!("unrolled the loops over {}", listed(unrolled.iter().map(|(.., name)| name).unique())));
    for &(header, trips, _) in unrolled.iter().unique_by(|(header, ..)| header.id) {
        fix.directive_before(header, "!dir$ unroll");
        make_constant(trips, &mut fix, header);
    }
    cx.propose(site.anchor, fix)
}

fn has_own_directive(header: Node) -> bool {
    header.compiler_directives().any(|directive| directive.text().lower().contains("unroll"))
}

fn private_arrays<'a>(site: &Site<'a>) -> Vec<Array<'a>> {
    let (mut arrays, mut verdicts): (Vec<Array>, _) = (Vec::new(), FxHashMap::default());
    let mut positions = FxHashMap::default();
    // In a worksharing loop, flang keeps every array in memory.
    let is_free = |node: &Node| !node.enclosing_regions().any(Nest::is_worksharing);
    if site.kernel().is_some_and(Nest::is_worksharing) {
        return arrays;
    }
    for node in site.statements().filter(is_free) {
        for access in node.effects().accesses.iter().filter(|access| access.mode != Mode::Inquire) {
            let ExprKind::Apply(..) = access.designator.kind else { continue };
            let key = (node.scope().id, node.enclosing_regions().next().map(|region| region.at), access.name.lower());
            let position = *positions.entry(key).or_insert_with(|| {
                let entity = node.variable(access.name).ok()?;
                let bytes = entity
                    .register_bytes()
                    .filter(|_| entity.rank() != Ok(0))
                    .filter(|_| site.is_private(node, access.name))?;
                Some(arrays.iter().position(|array| array.entity == entity).unwrap_or_else(|| {
                    arrays.push(Array { entity, bytes, loops: Ok(Vec::new()) });
                    arrays.len() - 1
                }))
            });
            let Some(position) = position else { continue };
            if let Ok(loops) = &mut arrays[position].loops {
                match indexing_loops(site, node, access, &mut verdicts) {
                    Ok(more) => loops.extend(more),
                    Err(why) => arrays[position].loops = Err(why),
                }
            }
        }
    }
    arrays
}

/// The loops to unroll so that an access has constant subscripts.
fn indexing_loops<'a>(
    site: &Site,
    node: Node<'a>,
    access: &Access,
    verdicts: &mut FxHashMap<usize, Proof<Trips>>,
) -> Proof<Vec<(Node<'a>, Trips)>> {
    let mut loops = Vec::new();
    for subscript in access.designator.children().into_iter().skip(1) {
        for name in names(subscript.text.lower()) {
            let mut around = node.enclosing_loops().take_while(|outer| outer.header.id > site.anchor.id);
            match around.find(|outer| outer.index() == name) {
                Some(outer) => loops.push((
                    outer.header,
                    verdicts.entry(outer.header.id).or_insert_with(|| unrollable_trips(site, outer)).clone()?,
                )),
                None => {
                    let is_constant =
                        node.is_intrinsic(name) || node.integer(subscript).is_some() || is_parameter(node, name);
                    require!(is_constant, "its subscript `{subscript}` at line {} is not constant", node.line());
                }
            }
        }
    }
    Ok(loops)
}

fn is_parameter(node: Node, name: &str) -> bool {
    matches!(node.lookup(name), Lookup::Found(entity) if entity.has(Attributes::PARAMETER))
}

fn unrollable_trips(site: &Site, this: Loop) -> Proof<Trips> {
    let header = this.header;
    let trips = Trips::of(site, this)
        .ok_or_else(|| reason!("no constant limits the trips of the loop at line {}", header.line()))?;
    require!(trips.most() <= MAX_TRIPS, "the loop at line {} runs more than {MAX_TRIPS} times", header.line());
    require!(
        unrolled_size(site, header) <= MAX_UNROLLED_STATEMENTS,
        "the loop at line {} is too large to unroll",
        header.line()
    );
    require!(!Nest::belongs_to_directive(header), "the loop at line {} belongs to a directive", header.line());
    let is_kept = header.compiler_directives().any(|directive| directive.text().lower().starts_with("nounroll"));
    require!(!is_kept, "the loop at line {} has `nounroll`", header.line());
    Ok(trips)
}

fn unrolled_size(site: &Site, node: Node) -> i64 {
    let inside = node.children().filter(|child| child.class == Class::Code).map(|child| unrolled_size(site, child));
    let trips = node.as_loop().and_then(|this| Trips::of(site, this));
    let copies = trips.map(Trips::most).filter(|&most| most <= MAX_TRIPS);
    inside.fold(1, i64::saturating_add).saturating_mul(copies.unwrap_or(1))
}

/// Has the loop go through its whole range, and skip the values that its own bounds leave out.
fn make_constant(trips: Trips, fix: &mut Fix, header: Node) {
    let (Trips::Within(low, high), Stmt::Do(counter)) = (trips, header.syntax()) else { return };
    let index = &counter.index;
    let tests =
        [("<", &counter.first), (">", &counter.last)].into_iter().filter(|(_, bound)| header.integer(bound).is_none());
    let tests: Vec<_> = tests.map(|(relation, bound)| format!("{index} {relation} {}", bound.operand())).collect();
    fix.splice(header, counter.first.text.span(), low.to_string()).splice(
        header,
        counter.last.text.span(),
        high.to_string(),
    );
    fix.after(header, format!("if ({}) cycle", tests.join(" .or. ")));
}
