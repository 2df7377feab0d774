//! Moves a kernel into an internal procedure, where it still sees its unit's variables.

use crate::codegen::Host;
use crate::edit::Fix;
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::sema::Region;

pub fn outline(cx: &Context, kernel: Region) -> Proof<()> {
    let (at, last) = (kernel.node, kernel.last_node());
    kernel.require_bound()?;
    let host = Host::of(at)?;
    require!(host.unit == at.unit(), "its procedure is internal");
    let mut names = kernel
        .outer_names()
        .iter()
        .map(|outer| outer.name.lower())
        .chain(crate::source::words::names(at.text().lower()));
    if let Some(name) = names.find(|name| at.lookup(name) != host.end.lookup(name)) {
        return Err(reason!("a construct around it declares `{name}`"));
    }
    let is_transparent = |outer: Region| {
        outer.has(Leaf::TargetData)
            && !outer.has_clause(ClauseKind::UseDeviceAddr)
            && !outer.has_clause(ClauseKind::UseDevicePtr)
    };
    require!(kernel.and_ancestors().skip(1).all(is_transparent), "a directive around it may give it other variables");
    require!(!at.shares_a_line() && !last.shares_a_line() && at.is_compiled_with(last), "it shares its lines");
    let name = cx.unique_name("kernel", host.unit);
    let mut contains = Fix::preparation();
    host.add_contains(cx, &mut contains);
    cx.propose(at, contains)?;
    let mut fix = Fix::new(reason!("moved the kernel into `{name}`, away from the type-bound calls"));
    fix.before(host.end, format!("subroutine {name}")).copy_before(host.end, at, last);
    fix.before(host.end, format!("end subroutine {name}")).share(host.end);
    fix.before(at, format!("call {name}")).claim(kernel.ids());
    at.span_of(kernel.ids()).for_each(|node| _ = fix.delete_with_comments(node));
    cx.propose(at, fix)
}
