//! Cures `critical` in device code.

use crate::codegen::{Declarations, Frame, Module, only_with_openmp};
use crate::edit::Fix;
use crate::message::{Proof, require};
use crate::omp::ClauseKind;
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Node, Region};
use crate::syntax::Fragment;
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "device-critical",
    summary: "Lets one thread at a time into a `critical`, and makes a named one link",
    profile: Profile::Build,
    phase: Phase::Cure,
    defects: &[Defect::CriticalLanes],
    doc: include_str!("device_critical.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

/// The widest wavefront.
const LANES: i64 = 64;

fn check(cx: &Context, region: Region) -> Proof<()> {
    if !region.directive.is_critical() || !region.is_on_device() || region.node.is_host_only() {
        return Ok(());
    }
    let is_named = region.has_clause(ClauseKind::List);
    if !is_named && takes_turns(region.node) {
        return Ok(());
    }
    region.require_bound()?;
    let (at, end) = (region.node, region.last_node());
    require!(at.is_compiled_with(end), "the `end` directive is under another condition");
    require!(
        !region.nested().chain(region.called_regions()).any(|inner| inner.directive.is_critical()),
        fault: "the device has one lock for every `critical`, and this one holds another; merge them"
    );
    let p = cx.prefix(region.ids());
    let [thread, is_host, turn] = ["thread", "is_host", "turn"].map(|stem| format!("{p}{stem}"));
    let mut fix = Fix::new("had the lanes of a wavefront take turns at the `critical`");
    let mut locals = Declarations::default();
    let mut frame = Frame::default();
    let mut imports = vec![(&thread, "omp_get_thread_num")];
    // On the host, a procedure must still exclude the other users of the name.
    let keeps_name = is_named && region.target().is_none();
    if keeps_name {
        let is_copyable = |node: Node| node.label.is_none() && node.construct_name().is_none() && !node.shares_a_line();
        require!(at.span_of(region.ids()).all(is_copyable), "it holds a label or a named construct; drop its name");
        imports.push((&is_host, "omp_is_initial_device"));
        frame = Frame::when(format!("{is_host}()"));
    }
    locals.import(Module::OmpLib, &imports).variable("integer", &turn);
    let outer = Frame::block(&locals).holding(frame).only_with_openmp();
    let turns = Frame::repeat(format!("do {turn} = 0, {}", LANES - 1)).holding(Frame::when(is_turn(&thread, &turn)));
    fix.before(at, outer.open());
    if keeps_name {
        fix.copy_before(at, at, end).before(at, only_with_openmp("else"));
    }
    let turns = turns.only_with_openmp();
    fix.before(at, turns.open()).replace(at, "!$omp critical").replace(end, "!$omp end critical");
    fix.after_aligned(end, at, [turns.close(), outer.close()].concat()).claim(region.ids());
    cx.propose(at, fix)
}

fn is_turn(thread: &str, turn: &str) -> String {
    format!("{thread}() - {thread}()/{LANES}*{LANES} == {turn}")
}

/// Whether a loop over the lanes lets them reach a directive one at a time.
fn takes_turns(directive: Node) -> bool {
    directive.guards().next().is_some_and(|(test, condition)| {
        let thread = test.effects().calls.first().filter(|_| test.asks_for_ids());
        let turns = test.parent().and_then(Node::as_loop).filter(|turns| turns.constant_trips() == Some(LANES));
        thread.zip(turns).is_some_and(|(thread, turns)| {
            Fragment::new(&is_turn(thread.name.text.lower(), turns.index())).compact() == condition.text.compact()
        })
    })
}
