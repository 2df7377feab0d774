//! Parts the type-bound calls that the host makes from the kernels beside them.

use itertools::Itertools;

use crate::analysis::Edge;
use crate::codegen::{Declarations, Host, HostAnswers, as_dummy, into_one_arm};
use crate::edit::Fix;
use crate::kernel::Nest;
use crate::message::{Proof, listed, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::sema::{Node, Redeclaration, Region};
use crate::source::words::{name_spans, names};
use crate::syntax::{Expr, ExprKind, Fragment, Head};

/// Moves a kernel into an internal procedure, where it still sees its unit's variables.
pub fn outline(cx: &Context, kernel: Region) -> Proof<()> {
    let (at, last) = (kernel.node, kernel.last_node());
    kernel.require_bound()?;
    let host = Host::of(at)?;
    require!(host.unit == at.unit(), "its procedure is internal");
    let in_clauses = kernel.directive().clauses.iter().filter_map(|clause| clause.arguments.as_ref());
    let in_clauses = in_clauses.flat_map(|list| name_spans(list.lower()).map(|span| list.part(span)));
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

/// Has the host evaluate the bounds of a kernel's own loops, as flang does, where they make such calls.
pub fn bounds_on_host(cx: &Context, kernel: Region) -> Proof<Option<Fix>> {
    let mut loops = [kernel].into_iter().chain(kernel.nested()).filter(|inner| inner.do_loop.is_some());
    let own = loops.next().filter(|inner| inner.and_wrappers().any(|outer| outer.at == kernel.at));
    let is_dynamic = |at: Node, bound: &Expr| {
        at.edges()
            .iter()
            .any(|edge| edge.polymorphic_object().is_some() && bound.text.span().contains(&edge.name.text.span().start))
    };
    let may_call = |inner: &Region| {
        inner
            .node
            .span_of(inner.contents())
            .take_while(|node| node.head() != Head::Assignment)
            .any(|node| node.text().lower().contains('%'))
    };
    let Some(nest) = own.filter(may_call).and_then(|inner| Nest::of(inner).ok()) else { return Ok(None) };
    let is_invariant = |bound: &Expr| !names(bound.text.lower()).any(|name| nest.is_index(name));
    let bounds = nest.bounds().filter(|&(at, bound)| is_dynamic(at, bound) && is_invariant(bound)).collect_vec();
    if bounds.is_empty() {
        return Ok(None);
    }
    if let Some(preparation) = into_one_arm(kernel)? {
        return Ok(Some(preparation));
    }
    let (prefix, mut fix) = (
        cx.prefix(kernel.ids()),
        Fix::new(reason!("evaluated {} on the host", listed(bounds.iter().map(|(_, bound)| bound)))),
    );
    let mut values = HostAnswers::default();
    for (at, bound) in bounds {
        values.evaluate(&mut fix, at, bound, "integer(8)", &prefix);
    }
    let frame = values.frame(&mut fix, kernel);
    fix.enclose(kernel.node, kernel.last_node(), &frame).claim(kernel.ids());
    Ok(Some(fix))
}

/// The device's pass drops the bindings to host procedures, but compiles all of a procedure that holds a kernel.
pub fn bound_call_on_host(unit: Node<'_>) -> Option<Node<'_>> {
    struct FirstCall(Option<usize>);
    let is_bound_to_host = |edge: &Edge| {
        let selected = edge.name.base().filter(|_| edge.reference.is_none() && edge.name.name().is_none());
        if let Some(selected) = selected.and_then(|object| edge.statement.selected_type(object.lower())) {
            return selected.base_name() == "class";
        }
        let binding = edge.polymorphic_object().map(|(_, definition)| {
            let ExprKind::Member(_, name) = &edge.name.kind else { return None };
            definition.binding(name.lower())
        });
        binding.is_some_and(|binding| {
            !binding
                .is_some_and(|own| std::ptr::eq(own.procedure.file, unit.file) && own.procedure.is_device_procedure())
        })
    };
    let find = || {
        let mut statements =
            unit.own_statements().filter(|node| node.text().lower().contains('%') && !node.is_in_kernel());
        FirstCall(statements.find(|node| node.edges().iter().any(is_bound_to_host)).map(|node| node.id))
    };
    unit.fact(find).0.map(|id| unit.at(id))
}
