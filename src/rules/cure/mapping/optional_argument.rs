//! Cures optional arguments, which flang maps whether they are present or not.

use itertools::Itertools;

use super::item::take_out;
use crate::analysis::{Mode, is_only_called, is_passed_by_value};
use crate::codegen::{Declarations, Destination, Frame, HostAnswers, into_one_arm, make_synchronous, specify};
use crate::edit::Fix;
use crate::kernel::Nest;
use crate::message::{Proof, listed, reason, require};
use crate::omp::{Clause, ClauseKind, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Entity, Node, Region};
use crate::syntax::{Construct, Fragment, Stmt};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "optional-argument",
    summary: "Lets kernels and data directives name an optional argument that is absent",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::AbsentArgument],
    doc: include_str!("optional_argument.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    if region.node.unit().is_device_procedure() {
        Ok(())
    } else if region.has(Leaf::Target) {
        in_kernel(cx, region)
    } else {
        in_transfer(cx, region)
    }
}

/// The variable of a name, if it is optional and nothing shows that it is present where the directive acts.
fn may_be_absent<'a>(region: Region<'a>, name: &Fragment) -> Option<Entity<'a>> {
    let at = region.node;
    let variable = at.variable(name).ok().filter(|variable| variable.has(Attributes::OPTIONAL))?;
    let conditions = region.directive().clauses_of(ClauseKind::If).filter(|_| !region.has(Leaf::Target));
    let by_clause = conditions.filter_map(Clause::expr).flat_map(|condition| at.affirmed(condition, "present"));
    let is_present = at.known_to_be("present").chain(by_clause).any(|known| known.name() == Some(name.lower()));
    (!is_present).then_some(variable)
}

/// flang tests for absence only where there is a descriptor. Any other argument gets a directive of its own.
fn in_transfer(cx: &Context, region: Region) -> Proof<()> {
    let at = region.node;
    let is_motion = |clause: &&Clause| matches!(clause.kind, ClauseKind::Map | ClauseKind::To | ClauseKind::From);
    let clauses = region.directive().clauses.iter().filter(|_| !region.has(Leaf::DeclareTarget)).filter(is_motion);
    let items = clauses.flat_map(|clause| clause.items().iter().map(move |item| (clause, item)));
    let absent = items.filter_map(|(clause, item)| {
        let variable = may_be_absent(region, &item.base())?;
        (!variable.has_descriptor() || variable.is_assumed_size()).then_some((clause, item, variable.name))
    });
    let absent = absent.collect_vec();
    if absent.is_empty() {
        return Ok(());
    }
    region.require_bound()?;
    region.shared_end()?;
    at.require_intrinsics(&["present"])?;
    let destination = Destination::of(region)?;
    let mut fix = Fix::new(reason!("moved {} only if present", listed(absent.iter().map(|(_, item, _)| item))));
    let mut frame = Frame::default();
    for (clause, item, name) in &absent {
        let qualifier = clause.qualifier().map_or(String::new(), |qualifier| format!("{qualifier}: "));
        let conditions = destination.clauses_if(&format!("present({name})")).join(" ");
        let own =
            Frame::directive(region.directive.name.lower(), format!("{}({qualifier}{item}) {conditions}", clause.name));
        frame = if region.has(Leaf::TargetData) { frame.holding(own) } else { frame.first(own.open()) };
    }
    fix.enclose(at, region.last_node(), &frame);
    take_out(&mut fix, region, &absent.iter().map(|(_, item, _)| *item).collect_vec());
    cx.propose(at, fix)
}

fn in_kernel(cx: &Context, kernel: Region) -> Proof<()> {
    let mapped = kernel.directive().maps().flat_map(|map| map.clause.items()).map(|item| item.base());
    let names = kernel.outer_names().iter().map(|outer| outer.name.clone()).chain(mapped).unique_by(Fragment::compact);
    let absent = names.filter_map(|name| Some((may_be_absent(kernel, &name)?, name)));
    let needs_stand_in = |(variable, name): &(Entity, Fragment)| {
        let is_copied = !variable.has_descriptor() || variable.is_assumed_size();
        (is_copied || kernel.passes_on(name.lower())) && !is_always_used(kernel, name.lower())
    };
    let (absent, inquiries) = (absent.filter(needs_stand_in).collect_vec(), kernel.inquiries("present"));
    if absent.is_empty() && inquiries.is_empty() {
        return Ok(());
    }
    let names = absent.iter().map(|(_, name)| name).chain(inquiries.iter().map(|&(.., name)| name));
    let names = listed(names.unique_by(|name| name.lower()));
    let cure = || {
        kernel.require_bound()?;
        kernel.node.require_understood(kernel.contents())?;
        if let Some(preparation) = into_one_arm(kernel)? {
            return cx.propose(kernel.node, preparation);
        }
        let (prefix, mut answers) = (cx.prefix(kernel.ids()), HostAnswers::default());
        let mut fix = Fix::new(reason!("asked on the host for the presence of {names}"));
        inquiries.iter().for_each(|&(at, inquiry, name)| answers.ask(&mut fix, at, inquiry, &prefix, name));
        let mut stand_ins =
            StandIns { cx, kernel, prefix: &prefix, outer: Default::default(), inner: Default::default() };
        for (variable, name) in &absent {
            stand_ins.add(&mut fix, variable, name)?;
        }
        let blocks = [stand_ins.outer, stand_ins.inner].map(|(locals, code)| Frame::block(&locals).first(code));
        let frame = blocks.into_iter().fold(answers.frame(&mut fix, kernel), Frame::holding);
        make_synchronous(&mut fix, kernel);
        fix.enclose(kernel.node, kernel.last_node(), &frame).claim(kernel.ids());
        cx.propose(kernel.node, fix)
    };
    cure().or_else(|why| {
        cx.remark(
            kernel.node,
            Status::Warning,
            reason!("the kernel goes wrong without {names}, and {}; write a kernel for each case", why),
        );
        Ok(())
    })
}

/// Whether an assignment under no condition uses it, so that it must be present if the kernel has any work.
fn is_always_used(kernel: Region, name: &str) -> bool {
    let mut statements = kernel.node.span_of(kernel.contents()).take_while(|node| !node.syntax().jumps());
    statements.any(|node| {
        let mut around = node.ancestors().take_while(|outer| outer.id > kernel.at);
        let is_inner_loop = |outer: Node| outer.opens(Construct::Do) && !Nest::belongs_to_directive(outer);
        matches!(node.syntax(), Stmt::Assignment { .. })
            && node.effects().accesses.iter().any(|access| access.name.lower() == name && access.mode != Mode::Inquire)
            && !node.effects().calls_procedure()
            && !around.any(|outer| outer.opens(Construct::If) || outer.opens(Construct::Select) || is_inner_loop(outer))
    })
}

/// Variables under the arguments' own names, which exist in any case. Each BLOCK has declarations and statements.
struct StandIns<'s, 'a> {
    cx: &'s Context<'s>,
    kernel: Region<'a>,
    prefix: &'s str,
    outer: (Declarations, String),
    inner: (Declarations, String),
}

impl<'a> StandIns<'_, 'a> {
    /// A pointer that points nowhere counts as absent when it is passed on.
    fn add(&mut self, fix: &mut Fix, variable: &Entity<'a>, name: &Fragment) -> Proof<()> {
        let (kernel, at) = (self.kernel, self.kernel.node);
        at.require_intrinsics(&["present"])?;
        let is_special = variable.has(Attributes::ALLOCATABLE | Attributes::POINTER) || variable.is_assumed_size();
        require!(!is_special, "`{name}` is allocatable, a pointer or of assumed size");
        let type_text = variable.type_text(at, self.cx.spelling())?;
        let [value, pointer] = ["value", "given"].map(|stem| format!("{}{stem}_{:.45}", self.prefix, name.lower()));
        let is_value =
            is_passed_by_value(kernel, variable) && !kernel.directive.lists_in(&ClauseKind::WITH_RESULT, name.lower());
        if is_value {
            self.outer.0.variable(format!("{type_text}, target"), &value);
            self.outer.1 += &format!("if (present({name})) {value} = {name}\n");
            if !kernel.passes_on(name.lower()) {
                self.inner.0.variable(type_text, name.spelled());
                self.inner.1 += &format!("{name} = {value}\n");
                return Ok(());
            }
        } else if !variable.has(Attributes::TARGET) {
            self.make_target(fix, variable)?;
        }
        let mut regions = [kernel].into_iter().chain(kernel.nested());
        require!(
            !regions.any(|region| region.directive.lists_in(&ClauseKind::PRIVATISING, name.lower())),
            "a clause makes `{name}` private"
        );
        let is_contiguous = variable.rank()? > 0 && variable.expects_contiguous();
        let (type_text, shape) =
            (type_text + if is_contiguous { ", pointer, contiguous" } else { ", pointer" }, variable.deferred_shape()?);
        self.outer.0.variable(&type_text, format!("{pointer}{shape}"));
        let target = if is_value { &value } else { name.spelled() };
        self.outer.1 += &format!("nullify ({pointer})\nif (present({name})) {pointer} => {target}\n");
        self.inner.0.variable(type_text, format!("{name}{shape}"));
        self.inner.1 += &format!("{name} => {pointer}\n");
        Ok(())
    }

    /// The fix claims the header, so that two kernels do not both add the attribute.
    fn make_target(&self, fix: &mut Fix, variable: &Entity<'a>) -> Proof<()> {
        let (procedure, name) = (variable.scope, &variable.name);
        let is_free = |(host, own): (Node, Fragment)| is_only_called(host, procedure, own.lower());
        let can_change =
            procedure.first_word() != "module" && procedure.host().zip(procedure.unit_name()).is_some_and(is_free);
        require!(can_change, "`{name}` is not a TARGET, and other interfaces must agree with its procedure");
        specify(fix, procedure, &[name], format!("target :: {name}"));
        fix.claim(procedure.id..procedure.id + 1);
        Ok(())
    }
}
