//! Gives a procedure's dummies one alias tag, by declaring them TARGET in it or in a private copy.

use itertools::Itertools;

use crate::analysis::{Edge, Mode, is_only_called};
use crate::codegen::specify;
use crate::edit::{Fix, spliced};
use crate::message::{Proof, listed, reason, require};
use crate::omp::Leaf;
use crate::rules::context::Context;
use crate::sema::{Attributes, Designator, Lookup, Node};
use crate::source::words::names;
use crate::syntax::{Construct, Fragment, Head, Stmt};

/// A module that was not found may export any name.
const MAX_NAMES: usize = 100;

/// The cure, or the step before it, for calls at `caller` that pass the same storage to these lower-case dummies.
pub fn cure(cx: &Context, caller: Node, procedure: Node, dummies: &[&str]) -> Proof<Fix> {
    let name = procedure.unit_name().ok_or_else(|| reason!("its header does not parse"))?;
    let host = procedure.host().ok_or_else(|| reason!("`{name}` is external, so its callers may lack an interface"))?;
    procedure.require_sound_unit()?;
    procedure.require_understood(procedure.id..procedure.last().id + 1)?;
    require!(!procedure.inside().any(|node| node.first_word() == "entry"), "`{name}` has an ENTRY");
    let has_submodules =
        host.first_word() == "submodule" || host.mentions_of("module").any(|node| node.opens(Construct::Procedure));
    require!(!has_submodules, "a submodule may rely on the interface of `{name}`");
    let dummies: Vec<_> = procedure.dummies().iter().filter(|dummy| dummies.contains(&dummy.lower())).collect();
    require_no_new_temporary(procedure, &dummies)?;
    let is_public = host.opens(Construct::Module) && host.exports(name.lower());
    if is_public || !is_only_called(host, procedure, name.lower()) {
        require!(caller.ancestors().contains(&host), "`{name}` is public, and is called from outside its module");
        return private_copy(cx, host, procedure, &name);
    }
    let mut fix = Fix::new(reason!("declared {} TARGET in `{name}`", listed(&dummies)));
    specify(&mut fix, procedure, &dummies, format!("target :: {}", dummies.iter().join(", ")));
    fix.claim(procedure.id..procedure.id + 1);
    Ok(fix)
}

/// Between two targets, an array assignment needs a temporary, which flang takes from the heap.
fn require_no_new_temporary(procedure: Node, dummies: &[&Fragment]) -> Proof<()> {
    for dummy in dummies {
        procedure.variable(dummy)?;
    }
    let is_new = |name: &Fragment| dummies.iter().any(|dummy| dummy.lower() == name.lower());
    for node in procedure.inside().filter(|node| dummies.iter().any(|dummy| node.mentions(dummy.lower()))) {
        let is_forall = |node: Node| matches!(node.syntax(), Stmt::Forall { .. });
        let is_array_assignment = match node.syntax().action() {
            Stmt::Assignment { target, .. } => node.is_scalar(target) != Ok(true) || node.ancestors().any(is_forall),
            action => matches!(action, Stmt::Where { .. } | Stmt::Forall { .. }),
        };
        let accesses = if is_array_assignment { &node.effects().accesses[..] } else { &[] };
        let targets = accesses.iter().filter(|access| {
            let shared = Attributes::TARGET | Attributes::POINTER;
            let was_target = |found: Designator| found.parts.iter().any(|part| part.entity.has(shared));
            access.mode != Mode::Inquire
                && (is_new(access.name) || node.designator(access.designator).is_ok_and(was_target))
        });
        let overlaps = targets.clone().any(|access| access.mode.writes())
            && !targets.map(|access| access.name.lower()).all_equal();
        require!(!overlaps, "with TARGET dummies, the assignment at line {} would need the heap", node.line());
    }
    Ok(())
}

/// Copies a procedure, and points its host's device code at the copy. The next round finds that one private.
fn private_copy(cx: &Context, host: Node, procedure: Node, name: &Fragment) -> Proof<Fix> {
    let end = procedure.last();
    require!(!cx.calls.graph.is_recursive(procedure), "`{name}` is recursive");
    require!(!procedure.inside().any(holds_state), "`{name}` has saved variables, which a copy would not share");
    let stands_alone = |node: Node| node.lines.start >= node.at(node.id - 1).lines.end;
    let is_plain = host.implies(procedure)
        && !procedure.mentions("bind")
        && !procedure.inside().any(|node| node.read_only)
        && stands_alone(procedure.at(procedure.id + 1))
        && stands_alone(end);
    require!(is_plain, "`{name}` is conditional, has BIND, includes a file or shares its first or last line");
    let is_free = |copy: &String| host.mentions_of(copy).next().is_none() && host.lookup(copy) == Lookup::Undeclared;
    let candidates = std::iter::repeat_with(|| cx.unique_name(&format!("{}_target", name.lower()), procedure));
    let copy = candidates
        .take(MAX_NAMES)
        .find(is_free)
        .ok_or_else(|| reason!("no name for a copy of `{name}` is known to be free"))?;
    let mut fix = Fix::new(reason!("made device code call `{copy}`, a private copy of `{name}`"));
    let calls = device_calls(host, procedure, name.lower());
    require!(!calls.is_empty(), "device code does not call `{name}` by name");
    for edge in calls {
        let is_direct = edge.target().is_some() && edge.name.name().is_some();
        require!(is_direct, "line {} calls `{name}` through a binding or an unresolved generic", edge.statement.line());
        fix.splice(edge.statement, edge.name.text.span(), &copy);
    }
    let result = procedure.header().and_then(|header| header.result.as_ref());
    let keeps_result = result.filter(|own| own.lower() == name.lower()).map(|own| format!(" result({own})"));
    let header = spliced(procedure.text(), [(name.span(), copy.clone())]) + &keeps_result.unwrap_or_default();
    fix.after(end, format!("! `{name}` with TARGET dummies, for calls that exchange their arguments.\n{header}"));
    let mut first = procedure.lines.end;
    for naming in procedure.children().filter(|child| is_declare_target(*child) && child.mentions(name.lower())) {
        fix.copy_lines_after(end, first..naming.lines.start).after_aligned(end, naming, "!$omp declare target");
        first = naming.lines.end;
    }
    fix.copy_lines_after(end, first..end.lines.start);
    fix.after(end, format!("end {} {copy}", if result.is_some() { "function" } else { "subroutine" }));
    if host.opens(Construct::Module) && host.exports(&copy) {
        specify(&mut fix, host, &[], format!("private :: {copy}"));
    }
    // Its calls were all that put the original on the device, where other files may expect it.
    let is_declared =
        procedure.children().any(is_declare_target) || host.mentions_of(name.lower()).any(is_declare_target);
    if !is_declared {
        specify(&mut fix, procedure, &[], "!$omp declare target".to_owned());
    }
    fix.claim(procedure.id..end.id + 1);
    Ok(fix)
}

fn is_declare_target(node: Node) -> bool {
    node.region().is_some_and(|region| region.has(Leaf::DeclareTarget))
}

fn holds_state(node: Node) -> bool {
    match (node.head(), node.syntax()) {
        (Head::Specification, _) if node.mentions("save") || node.first_word() == "data" => true,
        (_, Stmt::Declaration(declaration)) => {
            !declaration.attributes.iter().any(|attribute| matches!(attribute.as_str(), "parameter" | "enumerator"))
                && declaration.declarators.iter().any(|declarator| declarator.value.is_some())
        }
        _ => false,
    }
}

/// The calls of a procedure in its host's device code: by its own name, or by that of a generic or a binding.
fn device_calls<'a>(host: Node<'a>, procedure: Node<'a>, name: &str) -> Vec<Edge<'a>> {
    let mentioning = |name: &str| host.mentions_of(name).collect::<Vec<_>>();
    let listing = mentioning(name).into_iter().filter_map(|node| match node.parent()? {
        generic if generic.opens(Construct::Interface) => Some(generic),
        definition if definition.opens(Construct::Type) => Some(node),
        _ => None,
    });
    let other_names = listing.flat_map(|node| names(node.text().lower()));
    let is_on_device = |node: &Node| {
        node.unit().is_device_procedure() || node.enclosing_regions().any(|region| region.has(Leaf::Target))
    };
    let statements = other_names.chain([name]).flat_map(mentioning).filter(is_on_device).unique_by(|node| node.id);
    statements.flat_map(Node::edges).filter(|edge| edge.targets.contains(&procedure)).collect()
}
