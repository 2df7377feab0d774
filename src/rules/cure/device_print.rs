//! Cures output statements in device code.

use itertools::Itertools;

use super::mapping::Destination;
use crate::analysis::Bound;
use crate::codegen::{
    Declarations, Frame, Module, Scalariser, constant_size, enclose_on_host, into_one_arm, is_known_on_host,
    make_synchronous,
};
use crate::edit::{Fix, spliced};
use crate::kernel::Site;
use crate::message::{Proof, reason, require};
use crate::omp::MapType;
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Node, Region, means_the_same};
use crate::source::words::{group_len, names, split_word};
use crate::syntax::{Category, Expr, ExprKind, Fragment, Stmt};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "device-print",
    summary: "Makes `print` and `write` in a kernel print, after it has run",
    profile: Profile::Build,
    phase: Phase::Cure,
    defects: &[Defect::NoRuntime],
    doc: include_str!("device_print.md"),
    unmet: Status::Warning,
    checks: &[Check::Site(check)],
};

/// The most statements that one launch can print.
const CAPACITY: usize = 256;

fn check(cx: &Context, site: &Site) -> Proof<()> {
    let outputs = site.statements().filter(|node| is_output(*node) && !node.is_host_only()).collect_vec();
    let Some(&first) = outputs.first() else { return Ok(()) };
    let kernel = site.kernel().ok_or_else(|| reason!("it is in a procedure"));
    let Err(why) = kernel.and_then(|kernel| cx.propose(first, replay(cx, kernel, &outputs)?)) else { return Ok(()) };
    for output in outputs {
        let is_host = format!("{}is_host", cx.prefix(output.id..output.id + 1));
        let on_host =
            Frame::block(Declarations::default().import(Module::OmpLib, &[(&is_host, "omp_is_initial_device")]));
        let mut fix = Fix::preparation();
        fix.replace_action(
            output,
            on_host
                .holding(Frame::when(format!("{is_host}()")).only_with_openmp())
                .around(output.action_text().spelled()),
        )?;
        cx.propose(output, fix)?;
        cx.warn_always(
            output,
            reason!("this prints nothing on the device, since {}; print scalars in the kernel itself", why.clone()),
        );
    }
    Ok(())
}

/// Whether it writes to a unit, and to no variable.
fn is_output(node: Node) -> bool {
    let Stmt::Io(parts) = node.syntax().action() else { return false };
    let text = node.action_text();
    let control = parts.iter().filter(|part| part.text.span().end < text.span().start + control_length(text));
    let is_integer = |unit: &Expr| node.type_of(unit).is_ok_and(|own| own.category == Category::Integer);
    let controls = &text.lower()[..control_length(text)];
    let has_default_unit = controls.replace(' ', "").replace("unit=", "").starts_with("write(*");
    match text.base_name() {
        "print" => true,
        "write" => {
            !names(controls).any(|word| matches!(word, "iostat" | "iomsg" | "err" | "nml" | "id"))
                && (has_default_unit || control.take(1).all(|unit| is_integer(unit.value())))
        }
        _ => false,
    }
}

/// The length of `write (...)`.
fn control_length(statement: &Fragment) -> usize {
    let (text, (_, rest)) = (statement.lower(), split_word(statement.lower()));
    text.len() - rest.len() + group_len(rest).unwrap_or(0)
}

/// Arrays with a column for each line, which the statements share where their values are alike.
#[derive(Default)]
struct Buffers {
    /// Each one's type, and the extents of one value.
    kinds: Vec<(String, Vec<i64>)>,
    declarations: Declarations,
}

impl Buffers {
    /// The number of one that a statement has not yet taken.
    fn take(&mut self, kind: (String, Vec<i64>), taken: &[usize], prefix: &str) -> usize {
        let known = self.kinds.iter().positions(|own| *own == kind).find(|number| !taken.contains(number));
        known.unwrap_or_else(|| {
            let shape = kind.1.iter().map(i64::to_string).chain([CAPACITY.to_string()]).join(", ");
            self.declarations.variable(&kind.0, format!("{prefix}value{}({shape})", self.kinds.len()));
            self.kinds.push(kind);
            self.kinds.len() - 1
        })
    }
}

/// The kernel notes each statement's number and values. The host fetches them only if there are any.
fn replay<'a>(cx: &Context, kernel: Region<'a>, outputs: &[Node<'a>]) -> Proof<Fix> {
    kernel.require_bound()?;
    if let Some(preparation) = into_one_arm(kernel)? {
        return Ok(preparation);
    }
    let p = cx.prefix(kernel.ids());
    let [count, which, line] = ["lines", "which", "line"].map(|stem| format!("{p}{stem}"));
    let (mut fix, mut buffers, mut on_host) =
        (Fix::new("moved the output to the host, after the kernel"), Buffers::default(), String::new());
    for (number, &output) in (1..).zip(outputs) {
        require!(output.arm == kernel.node.arm, "line {} is under a preprocessor condition", output.line());
        let Stmt::Io(parts) = output.syntax().action() else { continue };
        let (mut stores, mut replacements, mut taken) =
            (format!("{which}({line}) = {number}\n"), Vec::new(), Vec::new());
        for value in parts.iter().map(Expr::value).filter(|value| !is_known_on_host(kernel, output, value)) {
            let kind =
                kind_of(cx, kernel, output, value).map_err(|why| reason!("`{value}` cannot be kept: {}", why))?;
            let colons = ":, ".repeat(kind.1.len());
            taken.push(buffers.take(kind, &taken, &p));
            let place = format!("{p}value{}({colons}{line})", taken[taken.len() - 1]);
            stores += &format!("{place} = {value}\n");
            replacements.push((value.text.span(), place));
        }
        let take_line =
            Frame::directive("atomic", "capture").around(format!("{count} = {count} + 1\n{line} = {count}"));
        let note = Frame::block(Declarations::default().variable("integer(8)", &line)).first(take_line);
        fix.replace_action(output, note.holding(Frame::when(format!("{line} <= {CAPACITY}"))).around(stores))?;
        on_host += &format!("if ({which}({line}) == {number}) {}\n", spliced(output.action_text(), replacements));
    }
    let arrays = [which.clone()]
        .into_iter()
        .chain((0..buffers.kinds.len()).map(|number| format!("{p}value{number}")))
        .join(", ");
    let mut locals = buffers.declarations;
    locals.variable("integer", format!("{which}({CAPACITY})")).variables("integer(8)", [&count, &line]);
    let destination = Destination::of(kernel)?.clauses().join(" ");
    let printing = Frame::when(format!("{count} > 0"))
        .first(format!("!$omp target update from({arrays}) {destination}"))
        .last(format!("if ({count} > {CAPACITY}) write (0, '(a, i0, a)') 'offlift: ', {count} - {CAPACITY}, ' more lines were not printed'"))
        .holding(Frame::repeat(format!("do {line} = 1, {CAPACITY}")))
        .first(format!("if ({line} > {count}) exit"));
    let data =
        Frame::directive("target data", format!("map(alloc: {arrays}) {destination}")).last(printing.around(on_host));
    make_synchronous(&mut fix, kernel);
    let block = Frame::block(&locals).first(format!("{count} = 0")).holding(data);
    enclose_on_host(&mut fix, kernel, &[(MapType::ToFrom, &count), (MapType::Alloc, &arrays)], &block)?;
    fix.claim(kernel.ids());
    Ok(fix)
}

/// A value's type as the host must spell it, and its extents.
fn kind_of<'a>(cx: &Context, kernel: Region<'a>, at: Node<'a>, value: &'a Expr) -> Proof<(String, Vec<i64>)> {
    require!(!matches!(value.kind, ExprKind::ImpliedDo(..)), "it is an implied DO");
    let mut code = Scalariser::new(cx, at);
    let own = code.type_of(value)?;
    require!(own.definition.is_none(), "it is a record");
    let type_text = own.declaration(kernel.node)?;
    require!(means_the_same(&Fragment::new(&type_text), at, kernel.node, true), "its kind is known only in the kernel");
    let shape = if at.is_scalar(value)? { Vec::new() } else { code.operand(value)?.shape };
    require!(constant_size(&shape).is_some_and(|size| size <= 64), "its size is not a constant of up to 64");
    Ok((type_text, shape.iter().filter_map(Bound::value).collect()))
}
