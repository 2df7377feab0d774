//! Brings a named constant into the kernel that indexes it with a variable.

use std::ops::Range;

use itertools::Itertools;

use crate::codegen::{Declarations, Frame, enclose_on_host};
use crate::edit::{Fix, spliced};
use crate::kernel::{Nest, Site};
use crate::message::{Proof, listed, reason, require};
use crate::omp::{ClauseKind, Leaf, MapType};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Lookup, Node, Region};
use crate::source::Class;
use crate::source::words::word_spans;
use crate::syntax::{Construct, Expr, ExprKind, Fragment, Head};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "constant-index",
    summary: "Lets a kernel index a `parameter` array, string or structure with a variable",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::IndexedConstant],
    doc: include_str!("constant_index.md"),
    unmet: Status::Error,
    checks: &[Check::Site(check)],
};

/// A constant's name at the start of a designator that flang cannot fold.
struct Reference<'a> {
    statement: Node<'a>,
    name: &'a Fragment,
    constant: Entity<'a>,
}

/// The statements that new names for constants enclose.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Holder {
    InKernel(Range<usize>),
    /// The references are in the bounds of the kernel's own loops, which nothing in it can enclose.
    AroundKernel,
}

fn check(cx: &Context, site: &Site) -> Proof<()> {
    let Some(kernel) = site.kernel() else { return Ok(()) };
    let references: Vec<_> = site.statements().flat_map(|node| references(kernel, node)).collect();
    let Some(first) = references.first() else { return Ok(()) };
    let (at, name) = (first.statement, first.name);
    let cured = plan(cx, kernel, &references).and_then(|fix| cx.propose(at, fix));
    cured.map_err(|why| {
        reason!(
            fault: "flang cannot compile the variable index of `{name}` at line {}, and {}; copy it into a variable",
            at.line(),
            why
        )
    })
}

fn references<'a>(kernel: Region<'a>, statement: Node<'a>) -> Vec<Reference<'a>> {
    let text = statement.text().lower();
    let outer_constant = |name: &str| match statement.lookup(name) {
        Lookup::Found(found) if found.has(Attributes::PARAMETER) => {
            Some(found).filter(|found| kernel.node.lookup(name) == Lookup::Found(found.clone()))
        }
        _ => None,
    };
    let mut designated = word_spans(text).filter(|word| text[word.end..].trim_ascii_start().starts_with(['(', '%']));
    if !designated.any(|word| outer_constant(&text[word]).is_some()) {
        return Vec::new();
    }
    let accesses = statement.effects().accesses.iter();
    let found = accesses.filter(|access| has_variable_subscript(statement, access.designator)).filter_map(|access| {
        Some(Reference { statement, name: access.name, constant: outer_constant(access.name.lower())? })
    });
    found.collect()
}

fn has_variable_subscript(at: Node, designator: &Expr) -> bool {
    let varies = |subscript: &Expr| {
        let effects = at.effects_of(subscript);
        let is_constant = |name| {
            at.macro_named(name).is_some() || at.variable(name).is_ok_and(|entity| entity.has(Attributes::PARAMETER))
        };
        at.integer(subscript).is_none()
            && (!effects.accesses.iter().all(|access| is_constant(access.name)) || !effects.calls_only_intrinsics())
    };
    match &designator.kind {
        ExprKind::Apply(parent, subscripts) => subscripts.iter().any(varies) || has_variable_subscript(at, parent),
        ExprKind::Member(parent, _) => has_variable_subscript(at, parent),
        _ => false,
    }
}

fn plan(cx: &Context, kernel: Region, references: &[Reference]) -> Proof<Fix> {
    kernel.require_bound()?;
    let mut held = Vec::new();
    for reference in references {
        let region = reference.statement.enclosing_regions().next().unwrap_or(kernel);
        let nest = region.do_loop.map(|_| Nest::of(region)).transpose()?;
        let is_in_bounds = nest.as_ref().is_some_and(|nest| reference.statement.id < nest.body.start);
        let preparation = match &nest {
            Some(nest) if is_in_bounds => nest.preparation()?,
            Some(nest) => nest.with_end_dos()?,
            None => None,
        };
        if let Some(preparation) = preparation {
            return Ok(preparation);
        }
        let outermost = region.and_wrappers().last().unwrap_or(region);
        held.push(match nest.map_or(region.contents(), |nest| nest.body) {
            _ if is_in_bounds && outermost.at == kernel.at => (Holder::AroundKernel, reference),
            _ if is_in_bounds => (Holder::InKernel(outermost.ids()), reference),
            _ if region.has(Leaf::Atomic) => (Holder::InKernel(region.ids()), reference),
            body => (Holder::InKernel(outermost_construct(reference, &body)?), reference),
        });
    }
    let prefix = cx.prefix(kernel.ids());
    let new_name = |name: &Fragment| format!("{prefix}{}", name.lower()).chars().take(63).collect::<String>();
    let names = references.iter().map(|reference| reference.name).unique_by(|name| name.lower());
    let mut fix = Fix::new(reason!("gave {} a name inside the kernel", listed(names)));
    let groups = held.into_iter().into_group_map().into_iter().sorted_by_key(|(_, group)| group[0].statement.id);
    let mut groups: Vec<Group> = groups.collect();
    groups.dedup_by(|next, one| join_neighbours(kernel.node, one, next));
    for (holder, group) in groups {
        let constants = group.iter().unique_by(|reference| reference.name.lower());
        let renames =
            group.iter().map(|reference| (reference.statement, reference.name.span(), new_name(reference.name)));
        match holder {
            Holder::InKernel(ids) => {
                let names = Frame::associate(constants.map(|constant| (new_name(constant.name), constant.name)));
                associate(&mut fix, kernel.node, ids, &names, renames)?;
            }
            Holder::AroundKernel => {
                let copies: Vec<_> = constants.map(|constant| (new_name(constant.name), *constant)).collect();
                copy_on_host(cx, &mut fix, kernel, &copies)?;
                for (statement, span, name) in renames {
                    fix.splice(statement, span, name);
                }
            }
        }
    }
    fix.claim(kernel.ids());
    Ok(fix)
}

type Group<'r, 'a> = (Holder, Vec<&'r Reference<'a>>);

/// Lets one ASSOCIATE enclose consecutive statements, unless a jump could enter between them.
fn join_neighbours<'r, 'a>(at: Node, one: &mut Group<'r, 'a>, next: &mut Group<'r, 'a>) -> bool {
    let (Holder::InKernel(ids), Holder::InKernel(more)) = (&mut one.0, &next.0) else { return false };
    let (first, second) = (at.at(ids.start), at.at(more.start));
    let are_neighbours = ids.end == more.start && first.parent() == second.parent() && second.label.is_none();
    if are_neighbours {
        ids.end = more.end;
        one.1.append(&mut next.1);
    }
    are_neighbours
}

/// The largest construct of a region's body that holds a reference, under the same preprocessor conditions.
fn outermost_construct(reference: &Reference, body: &Range<usize>) -> Proof<Range<usize>> {
    let (statement, meaning) = (reference.statement, Lookup::Found(reference.constant.clone()));
    let can_hold = |outer: &Node| {
        body.contains(&outer.id)
            && outer.arm == statement.arm
            && outer.lookup(reference.name.lower()) == meaning
            // A BLOCK that is a directive's whole structured block must follow that directive.
            && !(outer.opens(Construct::Block) && outer.at(outer.id - 1).region().is_some_and(|region| region.end.is_none()))
    };
    let holder = statement.ancestors().take_while(can_hold).last().unwrap_or(statement);
    let ends_outer_loop = holder.parent().is_some_and(|outer| outer.last() == holder.last());
    let is_whole =
        !matches!(holder.head(), Head::Branch | Head::Specification) && !holder.is_masked() && !ends_outer_loop;
    require!(is_whole, "no ASSOCIATE construct can enclose line {}", holder.line());
    holder.require_nested(holder.id..holder.last().id + 1)?;
    Ok(holder.id..holder.last().id + 1)
}

fn associate<'a>(
    fix: &mut Fix,
    at: Node<'a>,
    ids: Range<usize>,
    names: &Frame,
    renames: impl Iterator<Item = (Node<'a>, Range<usize>, String)>,
) -> Proof<()> {
    let (first, last) = (at.at(ids.start), at.at(ids.end - 1));
    require!(first.is_compiled_with(last), "line {} and its end are under different conditions", first.line());
    // A label moves out of the new construct, where jumps can still reach it.
    let (moved, others): (Vec<_>, Vec<_>) =
        renames.partition(|(statement, ..)| *statement == first && first.label.is_some());
    if first.label.is_some() {
        let text = spliced(first.text(), moved.into_iter().map(|(_, span, name)| (span, name)));
        fix.replace(first, format!("{}{text}", names.open()));
    } else {
        let own_directives = first.compiler_directives().take_while(|line| line.arm == first.arm);
        fix.before(own_directives.last().filter(|_| first.class == Class::Code).unwrap_or(first), names.open());
    }
    for (statement, span, name) in others {
        fix.splice(statement, span, name);
    }
    fix.after(last, names.close());
    Ok(())
}

/// Declares a variable with each constant's value around the kernel, and maps it.
fn copy_on_host(cx: &Context, fix: &mut Fix, kernel: Region, copies: &[(String, &Reference)]) -> Proof<()> {
    let (mut declarations, mut assignments) = (Declarations::default(), String::new());
    for (copy, reference) in copies {
        declarations.like(copy, &reference.constant.redeclare(kernel.node, cx.spelling())?);
        assignments += &format!("{copy} = {}\n", reference.name);
    }
    let names = copies.iter().map(|(copy, _)| copy).join(", ");
    require!(!kernel.has_clause(ClauseKind::Nowait), "the host does not wait for the kernel");
    enclose_on_host(fix, kernel, &[(MapType::To, &names)], &Frame::block(&declarations).first(assignments))
}
