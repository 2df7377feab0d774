//! Finds what may not fit on a thread's stack.

use itertools::Itertools;

use crate::kernel::Site;
use crate::message::{Proof, listed, reason};
use crate::omp::ClauseKind;
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Node;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "stack-size",
    summary: "Warns of local arrays that may overflow a thread's stack",
    profile: Profile::Source,
    phase: Phase::Lint,
    defects: &[],
    doc: include_str!("stack_size.md"),
    unmet: Status::Warning,
    checks: &[Check::Site(check)],
};

/// What libomptarget gives each thread of a kernel whose stack is dynamic, however large its fixed part is.
const DYNAMIC_STACK_BYTES: i64 = 16 << 10;

fn check(cx: &Context, site: &Site) -> Proof<()> {
    if cx.is_follow_up {
        return Ok(());
    }
    let locals = site.statements().flat_map(|node| node.stack_arrays().into_iter().map(move |array| (node, array)));
    let (declarations, automatic): (Vec<_>, Vec<_>) = locals.filter(|(_, array)| array.has_runtime_size()).unzip();
    if let Some(&first) = declarations.first() {
        let names = listed(automatic.iter().map(|array| &array.name));
        let also = if cx.settings.compiler.has(Defect::DynamicStack) {
            ", and whose addresses can be wrong on gfx90a"
        } else {
            ""
        };
        let trouble = format!(
            "the size of {names} is known only at run time, which needs a stack that is limited to 16 KiB{also}"
        );
        cx.warn_now(first, reason!("{trouble}; use a constant size, or pass in a work array"));
    }
    if let Some(kernel) = site.kernel().filter(|_| site.statements().any(|node| node.effects().calls_procedure())) {
        let reachable = site.statements().chain(kernel.called_statements()).collect_vec();
        let privates = site.regions().flat_map(|region| {
            let names = region.directive.items(ClauseKind::Private);
            names.into_iter().filter_map(move |name| region.node.variable(&name).ok())
        });
        let arrays = privates.chain(reachable.iter().flat_map(|node| node.stack_arrays()));
        let bytes = arrays.filter_map(|array| array.register_bytes()).fold(0, i64::saturating_add);
        let mut procedures =
            reachable.iter().map(|node| node.unit()).dedup().filter(|unit| *unit != kernel.node.unit());
        if bytes > DYNAMIC_STACK_BYTES
            && let Some(name) = procedures.find(|unit| cx.calls.graph.is_recursive(*unit)).and_then(Node::unit_name)
        {
            let trouble = format!(
                "with the recursive `{name}`, a thread's stack is 16 KiB, and its arrays take {} KiB",
                bytes >> 10
            );
            cx.warn_now(kernel.node, reason!("{trouble}; set LIBOMPTARGET_STACK_SIZE to more, in bytes"));
        }
    }
    Ok(())
}
