//! Brings DO CONCURRENT into the form that the other rules know.

use itertools::Itertools;

use crate::DoConcurrent;
use crate::analysis::{Access, first_unwritten_reads};
use crate::codegen::{Frame, into_do_loops};
use crate::edit::Fix;
use crate::kernel::{Nest, Site, certain_accesses};
use crate::message::{Proof, reason, require};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Node};
use crate::syntax::{Concurrent, Fragment, Locality, Stmt};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "do-concurrent",
    summary: "Makes a DO CONCURRENT that runs on the device an OpenMP kernel",
    profile: Profile::Build,
    phase: Phase::Normalise,
    defects: &[Defect::DoConcurrent],
    doc: include_str!("do_concurrent.md"),
    unmet: Status::Warning,
    checks: &[Check::Site(check)],
};

fn check(cx: &Context, site: &Site) -> Proof<()> {
    if cx.settings.do_concurrent != DoConcurrent::Device {
        return Ok(());
    }
    let at = site.anchor;
    if at.is_concurrent_kernel() {
        return into_kernel(cx, at).map_err(|why| reason!("flang may get this DO CONCURRENT wrong, and {}", why));
    }
    // flang would launch these as kernels too.
    for inner in site.statements() {
        if let Stmt::DoConcurrent(header) = inner.syntax() {
            require!(
                !Nest::belongs_to_directive(inner),
                "the DO CONCURRENT at line {} belongs to a directive",
                inner.line()
            );
            let mut fix = Fix::new("made the DO CONCURRENT in device code a plain loop");
            into_do_loops(cx, &mut fix, inner, header, Frame::default(), true)?;
            cx.propose(inner, fix)?;
        }
    }
    Ok(())
}

fn into_kernel(cx: &Context, at: Node) -> Proof<()> {
    at.require_understood(at.id..at.last().id + 1)?;
    let Stmt::DoConcurrent(header) = at.syntax() else { return Err(reason!("its header does not parse")) };
    let mut fix = Fix::new("made the DO CONCURRENT a kernel");
    if at.must_be_pure() {
        fix.message = Some("made the DO CONCURRENT a plain loop, since a pure procedure cannot launch a kernel".into());
        into_do_loops(cx, &mut fix, at, header, Frame::default(), true)?;
        return cx.propose(at, fix);
    }
    let stated = header.locals.iter().map(|(locality, name)| match locality {
        Locality::Local => ("private(".to_owned(), &name.text),
        Locality::LocalInit => ("firstprivate(".to_owned(), &name.text),
        Locality::Reduce(operator) => (format!("reduction({operator}: "), &name.text),
    });
    let mut lists = stated.chain(unstated(cx, at, header)).collect_vec();
    lists.sort_by(|one, other| one.0.cmp(&other.0));
    let lists = lists.into_iter().chunk_by(|(opening, _)| opening.clone());
    let clauses =
        lists.into_iter().map(|(opening, names)| format!("{opening}{})", names.map(|(_, name)| name).format(", ")));
    let collapse = (header.counters.len() > 1).then(|| format!("collapse({})", header.counters.len()));
    let directive =
        ["!$omp target teams distribute parallel do".to_owned()].into_iter().chain(collapse).chain(clauses).join(" ");
    into_do_loops(cx, &mut fix, at, header, Frame::default().first(directive), false)?;
    cx.propose(at, fix)
}

/// The variables that the loop writes and gives no locality, each with the start of the clause that it needs.
/// Fortran lets each iteration use such a variable for itself, or one iteration alone set it.
fn unstated<'a>(cx: &Context, at: Node<'a>, header: &'a Concurrent) -> Vec<(String, &'a Fragment)> {
    let is_listed = |name: &Fragment| header.locals.iter().any(|(_, local)| local.name() == Some(name.lower()));
    let is_outer = |node: Node, name: &Fragment| node.lookup(name.lower()) == at.lookup(name.lower());
    let statements = at.inside().filter(|node| !matches!(node.syntax(), Stmt::Do(_) | Stmt::DoConcurrent(_)));
    let writes = statements.flat_map(|node| {
        node.effects().writes().filter(move |write| is_outer(node, write.name)).map(move |write| (node, write))
    });
    let writes = writes
        .filter(|(node, write)| {
            !is_listed(write.name) && node.copies(write.name).iter().all(|copy| copy.made_at.id < at.id)
        })
        .collect_vec();
    let names = writes.iter().map(|(_, write)| write.name).unique_by(|name| name.lower()).collect_vec();
    let carried = first_unwritten_reads(at, at.id + 1..at.last().id, &names.iter().copied().cloned().collect_vec());
    let clauses = names.into_iter().zip(carried).filter_map(|(name, carried)| {
        let variable = at.variable(name).ok().filter(|variable| !variable.has(Attributes::POINTER))?;
        let is_shared = header.shared.iter().any(|shared| shared.name() == Some(name.lower()));
        let is_temporary = !is_shared && carried.is_none() && at.inside().any(|node| node.reads(name.lower()));
        let mut own = writes.iter().filter(|(_, write)| write.name.lower() == name.lower());
        let is_same_place = own.all(|&(node, write)| is_same_in_each_iteration(at, node, write));
        let is_always_written =
            certain_accesses(at).any(|(_, access)| access.mode.writes() && access.name.lower() == name.lower());
        let is_scalar = variable.rank() == Ok(0) && variable.is_number();
        if is_temporary && (is_scalar || is_same_place && is_always_written) {
            return Some(("private(".to_owned(), name));
        }
        if is_temporary && is_same_place {
            cx.warn_always(
                at,
                reason!("all iterations write and read the same `{name}`; say whether it is `local` or `shared`"),
            );
        }
        is_scalar.then(|| ("map(tofrom: ".to_owned(), name))
    });
    clauses.collect()
}

/// Whether a reference's subscripts hold only constants and the indices of inner loops over constants.
fn is_same_in_each_iteration(header: Node, at: Node, access: &Access) -> bool {
    let is_fixed = |name: &Fragment| {
        let inner = at.enclosing_loops().find(|inner| inner.index() == name.lower() && inner.header.id > header.id);
        inner.is_some_and(|inner| inner.counter.bounds().all(|bound| inner.header.integer(bound).is_some()))
            || at.variable(name).is_ok_and(|variable| variable.has(Attributes::PARAMETER))
    };
    at.effects_of(access.designator)
        .accesses
        .iter()
        .all(|used| used.name.lower() == access.name.lower() || is_fixed(used.name))
}
