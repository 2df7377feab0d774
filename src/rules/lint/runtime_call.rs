//! Reports what still calls the Fortran runtime or uses the heap on the device.

use crate::analysis::{Call, Need, header_parts, is_constant};
use crate::codegen::{Formula, is_last_resort};
use crate::message::{Proof, Reason, reason};
use crate::omp::{ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::Node;
use crate::source::words::names;
use crate::syntax::{Construct, Expr, Head, Stmt, argument};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "runtime-call",
    summary: "Reports what calls the Fortran runtime or uses the heap on the device, and cannot be rewritten",
    profile: Profile::Source,
    phase: Phase::Lint,
    defects: &[Defect::NoRuntime],
    doc: include_str!("runtime_call.md"),
    unmet: Status::Warning,
    checks: &[Check::Statement(check)],
};

/// What to do about an intrinsic for which flang 22 calls the runtime at every optimisation level.
fn advice(intrinsic: &str) -> Option<&'static str> {
    Some(match intrinsic {
        "pack" | "unpack" => "write it as a loop",
        "trim" | "repeat" | "adjustl" | "adjustr" | "scan" | "verify" => "work on substrings of fixed length",
        "transfer" => "use EQUIVALENCE or `c_f_pointer` for it",

        "random_number" | "random_seed" => "use a generator of your own, or fill an array on the host",
        "cpu_time" | "system_clock" | "date_and_time" => "use `omp_get_wtime`",
        "associated" => "compare addresses from `c_loc` instead",
        "is_contiguous" => "ask that on the host",
        "size" | "lbound" => "give it a constant `dim`",
        _ => return None,
    })
}

fn check(cx: &Context, node: Node) -> Proof<()> {
    if node.head() == Head::Specification {
        return Ok(());
    }
    if !cx.is_build()
        && Formula::may_be_in(node)
        && let Some(formula) = first_formula(node)
    {
        report(
            cx,
            node,
            Need::Runtime,
            &format!("`{formula}`"),
            "build with `offlift wrap` or `offlift rewrite`, which compute it in place",
        );
    }
    let text = node.text().lower();
    if node.head() == Head::Action {
        match node.syntax().action() {
            Stmt::Io(_) if !node.is_host_only() => report(
                cx,
                node,
                Need::Runtime,
                "an I/O statement",
                if cx.is_build() {
                    "store the values, and do it on the host"
                } else {
                    "to print from a kernel, build with `offlift wrap` or `offlift rewrite`"
                },
            ),
            Stmt::Allocation(_) if node.mentions("allocate") && !is_last_resort(node) => {
                report(cx, node, Need::Heap, "`allocate`", "use an array of fixed size, or allocate on the host");
            }
            _ => {}
        }
    }
    if names(text).any(|name| advice(name).is_some()) {
        for call in node.effects().calls.iter().filter(|call| call.is_intrinsic()) {
            if let Some((need, advice)) = need_of(node, call).zip(advice(call.name.text.lower())) {
                report(cx, node, need, &format!("`{}`", call.name), advice);
            }
        }
    }
    Ok(())
}

fn need_of(at: Node, call: &Call) -> Option<Need> {
    match call.name.text.lower() {
        _ if call.reference.is_some_and(|reference| is_constant(at, reference)) => None,
        "size" | "lbound" => {
            argument(call.arguments, 1, "dim").filter(|dim| !is_constant(at, dim)).map(|_| Need::MaybeRuntime)
        }
        "associated" => argument(call.arguments, 1, "target").map(|_| Need::MaybeRuntime),

        "is_contiguous" | "trim" | "transfer" => Some(Need::MaybeRuntime),
        _ => Some(Need::Runtime),
    }
}

/// It is an error only in code that the linker cannot drop: in a kernel, under no condition and after no jump.
pub fn report(cx: &Context, node: Node, need: Need, culprit: &str, advice: impl Into<Reason>) {
    let is_linked = node.enclosing_regions().find(|region| region.has(Leaf::Target)).is_some_and(|kernel| {
        let mut around = node.ancestors();
        kernel.directive.clause(ClauseKind::If).is_none()
            && node.at(0).implies(node)
            && !matches!(node.syntax(), Stmt::If { .. } | Stmt::Branch(_))
            && !around.any(may_skip_its_body)
            && !node.span_of(kernel.at..node.id).any(|earlier| earlier.syntax().jumps())
    });
    let (status, trouble) = match need {
        Need::Runtime if is_linked => (Status::Error, "calls the Fortran runtime, which the device lacks"),
        Need::Runtime => (Status::Warning, "calls the Fortran runtime, which the device lacks"),
        Need::MaybeRuntime => (Status::Warning, "may call the Fortran runtime, which the device lacks"),
        _ => (Status::Warning, "may use the device's heap, which is small and never freed"),
    };
    cx.remark(node, status, reason!("{culprit} {trouble}; {}", advice.into()));
}

/// Whether the compiler may find that a construct's statements never run.
fn may_skip_its_body(opening: Node) -> bool {
    match opening.syntax() {
        Stmt::Do(counter) => counter.trips(|bound| opening.integer(bound)) == Some(0),
        Stmt::DoWhile(_) | Stmt::DoConcurrent(_) => true,
        _ => opening.opens(Construct::If) || opening.opens(Construct::Select),
    }
}

fn first_formula(node: Node<'_>) -> Option<&Expr> {
    let mut pending = match node.syntax().action() {
        Stmt::Assignment { value, .. } => vec![value],
        Stmt::Call { arguments, .. } => arguments.iter().collect(),
        _ => Vec::new(),
    };
    pending.extend(header_parts(node.syntax()));
    std::iter::from_fn(|| pending.pop().inspect(|expr| pending.extend(expr.children())))
        .find(|expr| Formula::of(node, expr).is_some())
}
