//! Output statements that stand in a kernel itself.

use itertools::Itertools;

use super::{CAPACITY, printing, take_line};
use crate::analysis::Bound;
use crate::codegen::{
    Declarations, Destination, Frame, Scalariser, constant_size, enclose_on_host, into_one_arm, is_known_on_host,
    make_synchronous,
};
use crate::edit::{Fix, spliced};
use crate::message::{Proof, reason, require};
use crate::omp::MapType;
use crate::rules::context::Context;
use crate::sema::{Node, Region, means_the_same};
use crate::syntax::{Expr, ExprKind, Fragment, Stmt};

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
pub fn replay<'a>(cx: &Context, kernel: Region<'a>, outputs: &[Node<'a>]) -> Proof<Fix> {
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
        fix.replace_action(output, take_line(&count, &line, Declarations::default()).around(stores))?;
        on_host += &format!("if ({which}({line}) == {number}) {}\n", spliced(output.action_text(), replacements));
    }
    let arrays = [which.clone()]
        .into_iter()
        .chain((0..buffers.kinds.len()).map(|number| format!("{p}value{number}")))
        .join(", ");
    let mut locals = buffers.declarations;
    locals.variable("integer", format!("{which}({CAPACITY})")).variables("integer(8)", [&count, &line]);
    let destination = Destination::of(kernel)?.clauses().join(" ");
    let printing = printing(&count, &line, &arrays, &destination);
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
