//! The code around a kernel's `parallel`, which one thread of a team should run, but flang may run on all.

use crate::Status;
use crate::analysis::Mode;
use crate::edit::Fix;
use crate::message::{Proof, Reason, reason, require};
use crate::omp::ClauseKind;
use crate::rules::context::Context;
use crate::sema::{Attributes, Node, Region};
use crate::source::Class;
use crate::syntax::{Fragment, Stmt};

pub struct Fault<'a> {
    message: Reason,
    /// If not, the program may never reach the fault, or may not be able to tell.
    is_certain: bool,
    /// Statements that now run on every thread, and would have to be kept to one.
    to_guard: Vec<Node<'a>>,
}

impl Fault<'_> {
    pub fn new(message: &str, is_certain: bool) -> Self {
        Self { message: message.into(), is_certain, to_guard: Vec::new() }
    }

    /// Has `propose` complete a fix that says what was `done`, or else reports the fault.
    pub fn cure(self, cx: &Context, region: Region, done: &str, propose: impl FnOnce(Fix) -> Proof<()>) {
        let guardable = self.to_guard.into_iter().try_for_each(require_guardable);
        if let Err(why) = guardable.and_then(|()| propose(Fix::new(reason!("{done}, since {}", self.message)))) {
            let status = if self.is_certain { Status::Error } else { Status::Warning };
            cx.remark(region.node, status, reason!("{}, and {}", self.message, why));
        }
    }
}

/// What goes wrong if every thread runs the statements of a region that no nested construct holds.
pub fn race(region: Region<'_>) -> Option<Fault<'_>> {
    let is_sequential = |node: &Node| !region.nested().any(|inner| inner.ids().contains(&node.id));
    let statements = region.node.span_of(region.contents()).filter(|node| node.class == Class::Code);
    let sequential: Vec<_> = statements.filter(is_sequential).collect();
    let (node, name) = racing_write(region, &sequential)?;
    let message = reason!("flang has every thread of a team update `{name}` at line {}", node.line());
    Some(Fault { message, is_certain: false, to_guard: sequential })
}

/// A write to shared memory whose value can differ between threads: it is read back, or follows a reduction,
/// whose result only the first thread gets.
fn racing_write<'a>(region: Region<'a>, sequential: &[Node<'a>]) -> Option<(Node<'a>, &'a Fragment)> {
    let is_shared = |node: Node, name: &Fragment| {
        let Ok(variable) = node.variable(name) else { return false };
        let is_own = node.copies(name).first().is_some_and(|copy| copy.made_at.id >= region.kernel_or_unit().id)
            || region.has_loop_index(name.lower());
        !is_own || variable.has(Attributes::POINTER) || variable.is_associate_name()
    };
    let accesses = || sequential.iter().flat_map(|&node| node.effects().accesses.iter().map(move |one| (node, one)));
    let path = |text: &Fragment| text.compact().split(['(', ')']).step_by(2).collect::<String>();
    let read: Vec<_> =
        accesses().filter(|(_, one)| one.mode.reads()).map(|(_, one)| path(&one.designator.text)).collect();
    let has_reduction =
        |id: usize| region.nested().any(|inner| inner.at < id && inner.has_clause(ClauseKind::Reduction));
    // A function reference that seems to write may only be an array of a module that was not found.
    let is_store = |node: Node, mode: Mode| match node.syntax().action() {
        Stmt::Call { .. } => mode.writes(),
        Stmt::PointerAssignment { .. } => false,
        _ => mode == Mode::Write,
    };
    let mut writes = accesses().filter(|&(node, one)| is_store(node, one.mode) && is_shared(node, one.name));
    let racing = writes.find(|(node, one)| has_reduction(node.id) || read.contains(&path(&one.designator.text)));
    racing.map(|(node, one)| (node, one.name))
}

/// LLVM must be able to keep the statement's side effects to one thread, or the device link fails.
fn require_guardable(node: Node) -> Proof<()> {
    let calls = &node.effects().calls;
    let is_plain = calls.iter().all(|call| call.reference.is_some() && !call.may_have_side_effects())
        && !["print", "write"].into_iter().any(|word| node.mentions(word));
    require!(is_plain, "line {} has side effects that LLVM may fail to keep to one thread", node.line());
    Ok(())
}
