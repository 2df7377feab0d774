//! Moves private variables into a BLOCK in the loop body.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::unused;
use crate::analysis::first_unwritten_reads;
use crate::codegen::{Declarations, Frame, local_copy, remove_items};
use crate::edit::Fix;
use crate::kernel::Nest;
use crate::message::{Proof, listed, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::cure::require_no_conflict;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Entity, Node, Redeclaration, Region};
use crate::source::Class;
use crate::source::words::{mentions, names};
use crate::syntax::{Construct, Fragment, Head};
use crate::{Profile, Status, Variant};

pub static RULE: Rule = Rule {
    name: "block-private",
    summary: "Moves private variables into a BLOCK in the loop body",
    profile: Profile::Source,
    phase: Phase::Optimise,
    defects: &[],
    doc: include_str!("block_private.md"),
    unmet: Status::Declined,
    checks: &[Check::Region(check), Check::Site(unused::remove_shadowed_declarations)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let has_privates = |region: Region| region.has_clause(ClauseKind::Private);
    let is_wanted = Nest::is_worksharing(region) && cx.choice(region.node).variant != Some(Variant::AsWritten);
    if !is_wanted
        || !(has_privates(region)
            || region.wrapper().is_some_and(|outer| outer.has(Leaf::Parallel) && has_privates(outer)))
    {
        return Ok(());
    }
    let nest = Nest::of(region)?;
    let owners: Vec<_> = nest.own_parallel().into_iter().chain([region]).collect();
    let privates = owners
        .iter()
        .flat_map(|owner| owner.directive.items(ClauseKind::Private))
        .filter(|name| !nest.is_index(name.lower()));
    let privates: Vec<_> = privates.unique_by(Fragment::compact).collect();
    let mut moved = Vec::new();
    for (name, read) in privates.iter().zip(first_unwritten_reads(region.node, nest.body.clone(), &privates)) {
        match movable(cx, &nest, &owners, name, read) {
            Ok(declaration) => moved.push((name, declaration)),
            Err(why) => cx.remark(region.node, Status::Declined, reason!("`{name}` stays private: {}", why)),
        }
    }
    if moved.is_empty() {
        return Ok(());
    }
    require_no_conflict(cx, region.node, region.ids())?;
    if let Some(preparation) = nest.with_end_dos()? {
        return cx.propose(region.node, preparation);
    }
    let mut fix = Fix::new(reason!("moved {} into a BLOCK", listed(moved.iter().map(|(name, _)| name))));
    for owner in owners {
        remove_items(&mut fix, owner, ClauseKind::Private, |item| {
            moved.iter().any(|(name, _)| name.lower() == item.lower())
        });
    }
    let used = moved.iter().filter(|(name, _)| {
        nest.statements()
            .any(|node| node.mentions(name.lower()) && node.lookup(name.lower()) == region.node.lookup(name.lower()))
    });
    let mut locals = Declarations::default();
    used.for_each(|(name, declaration)| _ = locals.like(name, declaration));
    if locals.variable_count() > 0 {
        fix.enclose_between(nest.innermost(), nest.innermost().last(), &Frame::block(&locals));
    }
    fix.claim(region.ids());
    cx.propose(region.node, fix)
}

fn movable(
    cx: &Context,
    nest: &Nest,
    owners: &[Region],
    name: &Fragment,
    unwritten_read: Option<Node>,
) -> Proof<Redeclaration> {
    let (entity, declaration) = local_copy(cx, nest.innermost(), name)?;
    let word = name.lower();
    require!(!entity.lifecycle()?.default_values, "its type has default initialisation, which a BLOCK would repeat");
    require!(!nest.bounds_mention(word), "the loop's bounds use it");
    for owner in owners {
        let other = owner
            .directive
            .clauses
            .iter()
            .find(|clause| clause.kind != ClauseKind::Private && mentions(clause.text.lower(), word));
        require!(other.is_none(), "it is also in `{}`", other.map_or("", |clause| clause.name.spelled()));
    }
    for inner in nest.region.nested().filter(|inner| inner.has(Leaf::Parallel) || inner.has(Leaf::Loop)) {
        let is_used = inner.node.span_of(inner.ids()).any(|node| node.mentions(word));
        require!(
            !is_used,
            "the `{}` at line {} uses it, and flang does not share a BLOCK's variables",
            inner.directive.name,
            inner.node.line()
        );
    }
    if let Some(read) = unwritten_read {
        return Err(reason!("line {} may read it before this iteration writes it", read.line()));
    }
    if nest.is_guarded() {
        require_dead_outside(nest, &entity)?;
    }
    Ok(declaration)
}

/// Where the directive is compiled out, the loop leaves its last value in the variable.
fn require_dead_outside(nest: &Nest, entity: &Entity) -> Proof<()> {
    let unit = nest.outermost().unit();
    let why = "without the directive, which is conditional,";
    require!(entity.is_local() && entity.scope.unit() == unit, "{why} other procedures would see its value");
    let uses = unit.fact(|| SharedUses::of(unit));
    let user = uses.first.get(entity.name.lower()).copied().or(uses.hidden);
    user.map_or(Ok(()), |id| Err(reason!("{why} line {} may see its value", unit.at(id).line())))
}

/// The first statement in which a unit uses each name other than as a private variable or as the index of a loop.
#[derive(Default)]
struct SharedUses {
    first: FxHashMap<String, usize>,
    /// A statement in which a macro may use any.
    hidden: Option<usize>,
}

impl SharedUses {
    fn of(unit: Node) -> Self {
        let mut uses = Self {
            hidden: unit.inside().find(|node| node.hidden && node.class != Class::Template).map(|node| node.id),
            ..Self::default()
        };
        for node in unit.inside().filter(|node| node.class == Class::Code && node.head() != Head::Specification) {
            let regions: Vec<_> = node.enclosing_regions().collect();
            let around = || [node].into_iter().chain(node.ancestors()).take_while(|outer| *outer != unit);
            let is_own = |name: &str| {
                regions.iter().any(|region| region.directive.lists(ClauseKind::Private, name))
                    || around().any(|outer| match outer.as_loop() {
                        Some(own) => own.index() == name,
                        None => outer.opens(Construct::Block) && outer.own_symbol(name).is_some(),
                    })
            };
            for name in names(node.text().lower()) {
                if !uses.first.contains_key(name) && !is_own(name) {
                    uses.first.insert(name.to_owned(), node.id);
                }
            }
        }
        uses
    }
}
