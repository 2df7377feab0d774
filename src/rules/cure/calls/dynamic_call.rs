//! Cures calls whose target is known only at run time.

use itertools::Itertools;

use super::on_host::{bound_call_on_host, bounds_on_host, outline};
use crate::analysis::Edge;
use crate::codegen::{Declarations, Frame, enclose_on_host, into_one_arm, make_synchronous};
use crate::edit::{Fix, spliced};
use crate::kernel::Site;
use crate::message::{Proof, listed, reason, require};
use crate::omp::MapType;
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Node, Region};
use crate::syntax::{Category, Construct, Expr, Head, Stmt};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "dynamic-call",
    summary: "Cures type-bound calls in and beside kernels, and calls through procedure pointers",
    profile: Profile::Build,
    phase: Phase::Cure,
    defects: &[Defect::DynamicCall],
    doc: include_str!("dynamic_call.md"),
    unmet: Status::Error,
    checks: &[Check::Site(check)],
};

fn check(cx: &Context, site: &Site) -> Proof<()> {
    if let Some(kernel) = site.kernel()
        && let Some(fix) = bounds_on_host(cx, kernel)?
    {
        return cx.propose(kernel.node, fix);
    }
    if let Some(kernel) = site.kernel()
        && let Some(call) = bound_call_on_host(kernel.node.unit())
    {
        return outline(cx, kernel).map_err(|why| reason!(fault: "flang rejects the type-bound call at line {} beside a kernel; move the kernel into a procedure of its own, since {}", call.line(), why));
    }
    let edges = site
        .statements()
        .filter(|node| node.head() != Head::Specification && !node.is_host_only())
        .flat_map(Node::edges);
    let Some(edge) = edges.into_iter().find(|edge| edge.polymorphic_object().is_some() || edge.pointer().is_some())
    else {
        return Ok(());
    };
    let cure = |kernel: Region| {
        kernel.require_bound()?;
        let fix = match (into_one_arm(kernel)?, edge.polymorphic_object(), edge.pointer()) {
            (Some(preparation), ..) => preparation,
            (_, Some((object, definition)), _) => select_type(kernel, &edge, object, definition)?,
            (.., pointer) => branch_on_pointer(cx, kernel, &edge, pointer)?,
        };
        cx.propose(edge.statement, fix)
    };
    let trouble = reason!("the call of `{}` at line {} jumps to the host's code", edge.name, edge.statement.line());
    match site.kernel() {
        Some(kernel) => {
            cure(kernel).map_err(|why| reason!(fault: "{}, and {}; call the procedure by its name", trouble, why))
        }
        None => {
            cx.remark(
                edge.statement,
                Status::Warning,
                reason!(
                    "on the device, {}; call the procedure by its name, or make the binding `non_overridable`",
                    trouble
                ),
            );
            Ok(())
        }
    }
}

/// Inside `type is`, the call is no longer dynamic.
fn select_type(kernel: Region, edge: &Edge, object: &Expr, definition: Node) -> Proof<Fix> {
    let at = kernel.node;
    let name = object.name().filter(|name| edge.statement.lookup(name) == at.lookup(name));
    require!(name.is_some(), "`{object}` is not a variable from outside the kernel");
    let type_name = definition.unit_name().filter(|own| at.type_named(own.lower()) == Ok(definition));
    let type_name = type_name
        .filter(|_| !definition.mentions("abstract"))
        .ok_or_else(|| reason!("its type is abstract, or has no name here"))?;
    let otherwise = format!(
        "class default\nerror stop 'offlift: the device cannot call the bindings of an extension of {type_name}'"
    );
    let frame = Frame::new(format!("select type ({object})\ntype is ({type_name})"), "end select").last(otherwise);
    let mut fix = Fix::new(reason!("bound `{}` to the procedure of `{type_name}`", edge.name));
    fix.enclose(at, kernel.last_node(), &frame).claim(kernel.ids());
    Ok(fix)
}

/// The host finds out which of the device procedures the pointer stands for, and the kernel calls that by name.
fn branch_on_pointer(cx: &Context, kernel: Region, edge: &Edge, pointer: Option<Entity>) -> Proof<Fix> {
    let (at, statement, name) = (kernel.node, edge.statement, edge.name.text.lower());
    let interface = pointer.and_then(|pointer| {
        pointer.declaring_scope().scope().procedure_named(pointer.type_spec().ok()?.1.name?.lower())
    });
    let interface = interface.ok_or_else(|| reason!("its interface is not known"))?;
    let aims_it = |node: Node| {
        matches!(node.syntax().action(), Stmt::PointerAssignment { .. } | Stmt::Allocation(_)) && node.mentions(name)
    };
    let is_fixed = statement.lookup(name) == at.lookup(name)
        && !kernel.passes_on(name)
        && !at.span_of(kernel.contents()).any(aims_it);
    require!(
        is_fixed && matches!(statement.syntax().action(), Stmt::Assignment { .. } | Stmt::Call { .. }),
        "the kernel sets the pointer, or calls it in a condition"
    );
    let module = interface.ancestors().find(|outer| outer.opens(Construct::Module)).and_then(Node::unit_name);
    let module = module
        .and_then(|module| at.find_module_source(module.lower()))
        .ok_or_else(|| reason!("its interface is in no module whose source was found"))?;
    let candidates = module
        .children()
        .filter(|child| child.has_body() && child.is_device_procedure() && signature(*child) == signature(interface));
    let candidates = candidates
        .filter_map(Node::unit_name)
        .filter(|own| at.scope().procedure_named(own.lower()).is_some())
        .collect_vec();
    require!(!candidates.is_empty(), "no device procedure of that module fits it and has a name here");
    at.require_intrinsics(&["associated"])?;
    let which = format!("{}which", cx.prefix(kernel.ids()));
    let (mut tests, mut branches) = (format!("{which} = 0\n"), format!("select case ({which})\n"));
    for (number, candidate) in (1..).zip(&candidates) {
        let calls = statement.edges().into_iter().filter(|call| {
            call.name.name() == Some(name) && call.name.text.span().start >= statement.action_text().span().start
        });
        tests += &format!("if (associated({name}, {candidate})) {which} = {number}\n");
        branches += &format!(
            "case ({number})\n{}\n",
            spliced(statement.action_text(), calls.map(|call| (call.name.text.span(), candidate.to_string())))
        );
    }
    require!(edge.name.text.span().start >= statement.action_text().span().start, "the kernel calls it in a condition");
    tests += &format!(
        "if (associated({name}) .and. {which} == 0) error stop 'offlift: the device cannot call the target of {name}'"
    );
    let mut fix = Fix::new(reason!("replaced the call through `{name}` with a choice of {}", listed(&candidates)));
    fix.replace_action(statement, branches + "end select")?;
    make_synchronous(&mut fix, kernel);
    enclose_on_host(
        &mut fix,
        kernel,
        &[(MapType::To, &which)],
        &Frame::block(Declarations::default().variable("integer", &which)).first(tests),
    )?;
    fix.claim(kernel.ids());
    Ok(fix)
}

/// A type, a kind, a rank and attributes.
type Characteristics = (Category, Option<i64>, usize, Attributes);

/// What must agree between a pointer's interface and its target, for the result and each dummy.
fn signature(procedure: Node) -> Vec<Option<Characteristics>> {
    let variables =
        [procedure.result()].into_iter().chain(procedure.dummies().iter().map(|dummy| procedure.variable(dummy)));
    let describe = |own: Entity| Some((own.category().ok()?, own.kind(), own.rank().ok()?, own.symbol.attributes));
    variables.map(|variable| variable.ok().and_then(describe)).collect()
}
