//! Moves a kernel into an internal procedure, where it still sees its unit's variables.

use itertools::Itertools;

use crate::codegen::{Declarations, Host, as_dummy};
use crate::edit::Fix;
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::sema::{Node, Redeclaration, Region};
use crate::source::words::{name_spans, names};
use crate::syntax::Fragment;

pub fn outline(cx: &Context, kernel: Region) -> Proof<()> {
    let (at, last) = (kernel.node, kernel.last_node());
    kernel.require_bound()?;
    let host = Host::of(at)?;
    require!(host.unit == at.unit(), "its procedure is internal");
    let in_clauses = kernel.directive().clauses.iter().filter_map(|clause| clause.arguments.as_ref());
    let in_clauses = in_clauses.flat_map(|list| {
        name_spans(list.lower()).filter(|span| !list.lower()[..span.start].ends_with('%')).map(|span| list.part(span))
    });
    let names =
        kernel.outer_names().iter().map(|outer| outer.name.clone()).chain(in_clauses).unique_by(Fragment::compact);
    let passed = names.filter(|name| at.lookup(name.lower()) != host.end.lookup(name.lower())).collect_vec();
    let mut dummies = Declarations::default();
    for name in &passed {
        dummies.like(name, &dummy(cx, kernel, name, host.end)?);
    }
    let is_transparent = |outer: Region| {
        outer.has(Leaf::TargetData)
            && !outer.has_clause(ClauseKind::UseDeviceAddr)
            && !outer.has_clause(ClauseKind::UseDevicePtr)
    };
    require!(kernel.and_ancestors().skip(1).all(is_transparent), "a directive around it may give it other variables");
    require!(!at.shares_a_line() && !last.shares_a_line() && at.is_compiled_with(last), "it shares its lines");
    let (name, arguments) = (cx.unique_name("kernel", host.unit), passed.iter().join(", "));
    let mut contains = Fix::preparation();
    host.add_contains(cx, &mut contains);
    cx.propose(at, contains)?;
    let mut fix = Fix::new(reason!("moved the kernel into `{name}`, away from the type-bound calls"));
    fix.before(host.end, format!("subroutine {name}({arguments})\n{dummies}")).copy_before(host.end, at, last);
    fix.before(host.end, format!("end subroutine {name}")).share(host.end);
    fix.before(at, format!("call {name}({arguments})")).claim(kernel.ids());
    at.span_of(kernel.ids()).for_each(|node| _ = fix.delete_with_comments(node));
    cx.propose(at, fix)
}

/// For a name that a construct around the kernel provides.
fn dummy<'a>(cx: &Context, kernel: Region<'a>, name: &Fragment, end: Node<'a>) -> Proof<Redeclaration> {
    if let Some(selected) = kernel.node.selected_type(name.lower()) {
        let is_same = |name| kernel.node.lookup(name) == end.lookup(name);
        require!(
            names(selected.lower()).skip(1).all(is_same),
            "the type of `{name}` has no name in an internal procedure"
        );
        return Ok(Redeclaration { type_text: selected.to_string(), shape: String::new() });
    }
    let variable = kernel.node.variable(name)?;
    require!(!variable.is_associate_name() || variable.rank()? == 0, "`{name}` is an associate name for an array");
    as_dummy(cx, &variable, end, kernel.may_write(name.lower()))
}
