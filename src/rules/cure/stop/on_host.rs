//! Lets a thread note a STOP and leave its work, so that the host can stop when the kernel has finished.

use crate::codegen::{Declarations, Frame, enclose_on_host, is_known_on_host};
use crate::edit::{Fix, spliced};
use crate::kernel::Nest;
use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, Leaf, MapType};
use crate::rules::context::Context;
use crate::sema::{Node, Region};
use crate::source::Class;
use crate::syntax::{Category, Expr, ExprKind, Stmt};

struct Plan<'p, 'a> {
    cx: &'p Context<'p>,
    kernel: Region<'a>,
    fix: Fix,
    /// An array that holds the number of the STOP that ran, and then each one's code.
    record: String,
    /// For each region that can be left, the name of the BLOCK around its body.
    exits: Vec<(usize, String)>,
}

pub fn plan(cx: &Context, kernel: Region, stops: &[Node]) -> Proof<Fix> {
    kernel.require_bound()?;
    kernel.node.require_unrepeated()?;
    let record = format!("{}stop", cx.prefix(kernel.ids()));
    let fix = Fix::new("moved STOP to the host, after the kernel");
    let mut plan = Plan { cx, kernel, fix, record: record.clone(), exits: Vec::new() };
    let mut on_host = String::new();
    for (number, &stop) in (1..).zip(stops) {
        require!(!stop.ancestors().any(Node::is_do_concurrent), "no statement may leave a DO CONCURRENT");
        for region in stop.enclosing_regions().take_while(|region| region.at >= kernel.at) {
            require!(region.directive.clause(ClauseKind::Ordered).is_none(), "later iterations wait for this one");
            if let Some(preparation) = region.do_loop.map(|_| Nest::of(region)?.preparation()).transpose()?.flatten() {
                return Ok(preparation);
            }
        }
        on_host += &format!("if ({record}(0) == {number}) {}\n", plan.note(stop, number)?);
    }
    let block = Frame::block(Declarations::default().variable("integer", format!("{record}(0:{})", stops.len())));
    require!(!kernel.has_clause(ClauseKind::Nowait), "the host does not wait for the kernel");
    enclose_on_host(
        &mut plan.fix,
        kernel,
        &[(MapType::ToFrom, &record)],
        &block.first(format!("{record}(0) = 0")).last(on_host),
    )?;
    plan.fix.claim(kernel.ids());
    Ok(plan.fix)
}

impl<'a> Plan<'_, 'a> {
    /// Replaces a STOP, and returns the one that the host must run.
    fn note(&mut self, stop: Node<'a>, number: usize) -> Proof<String> {
        let Stmt::Stop { code, quiet } = stop.syntax().action() else { return Err(reason!("it does not parse")) };
        require!(
            stop.arm == self.kernel.node.arm || code.iter().chain(quiet).all(is_literal),
            "its code is conditional"
        );
        require!(
            quiet.iter().all(|quiet| is_known_on_host(self.kernel, stop, quiet)),
            "only the device knows its QUIET"
        );
        // `loop` regions may hold no `atomic`. Whichever thread's store is the last, the STOP that it names did run.
        let atomic =
            if stop.enclosing_regions().any(|region| region.has(Leaf::Loop)) { "" } else { "!$omp atomic write\n" };
        let (mut notes, mut passed_code) = (String::new(), None);
        if let Some(code) = code.as_ref().filter(|code| !is_known_on_host(self.kernel, stop, code)) {
            require!(is_integer(stop, code), "only the device knows the text `{code}`");
            notes = format!("{atomic}{}({number}) = {code}\n", self.record);
            passed_code = Some((code.text.span(), format!("{}({number})", self.record)));
        }
        let exit = self.exit_from(stop.enclosing_regions().next().unwrap_or(self.kernel))?;
        self.fix.replace_action(stop, format!("{notes}{atomic}{}(0) = {number}\nexit {exit}", self.record))?;
        Ok(spliced(stop.action_text(), passed_code))
    }

    /// The name of a BLOCK whose exit skips the rest of a region's body, and of the regions around it.
    fn exit_from(&mut self, region: Region<'a>) -> Proof<String> {
        if let Some((_, name)) = self.exits.iter().find(|(at, _)| *at == region.at) {
            return Ok(name.clone());
        }
        let name = self.cx.unique_name("until_stop", region.node.unit());
        let (first, end) = body_limits(region)?;
        // flang loses a `!dir$` line that comes first in a BLOCK, and gfortran the name of a BLOCK after a directive.
        let inner_filler = if first.at(first.id + 1).class == Class::Dir { "continue" } else { "" };
        let outer_filler = if first == region.node { "continue" } else { "" };
        let block = Frame::default().first(outer_filler).holding(Frame::named_block(&name)).first(inner_filler);
        self.fix.enclose_between(first, end, &block);
        self.exits.push((region.at, name.clone()));
        let outermost = region.and_wrappers().take_while(|outer| outer.at >= self.kernel.at).last().unwrap_or(region);
        if let Some(parent) = outermost.parent().filter(|_| outermost.at != self.kernel.at) {
            let outer = self.exit_from(parent)?;
            let leave = format!("if ({}(0) /= 0) exit {outer}", self.record);
            self.fix.after_aligned(
                region.node.at(outermost.last),
                region.node.at(region.do_loop.unwrap_or(region.at)),
                leave,
            );
        }
        Ok(name)
    }
}

/// The statements just before and after a body that one thread can leave without holding up the others.
fn body_limits(region: Region) -> Proof<(Node, Node)> {
    if region.do_loop.is_some() {
        let innermost = Nest::of(region)?.innermost();
        return Ok((innermost, innermost.last()));
    }
    let name = &region.directive.name;
    let is_for_one_thread = matches!(
        region.directive.innermost(),
        Leaf::Target | Leaf::Single | Leaf::Task | Leaf::Taskgroup | Leaf::OtherBlock
    );
    let runs_alone = region.has(Leaf::Parallel)
        && !region.has(Leaf::Sections)
        && region.nested().all(|inner| inner.has(Leaf::Atomic))
        && region.node.span_of(region.contents()).all(|node| node.edges().is_empty());
    require!(is_for_one_thread || runs_alone, "other threads of the `{name}` may wait for this one");
    let end = region.end_node().filter(|end| end.arm == region.node.arm);
    Ok((region.node, end.ok_or_else(|| reason!("the `{name}` has no `end` directive under the same conditions"))?))
}

fn is_literal(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Literal(_))
}

/// A stop code is an integer or a string.
fn is_integer(at: Node, code: &Expr) -> bool {
    match &code.kind {
        ExprKind::Literal(category) => *category == Category::Integer,
        ExprKind::Paren(inner) => is_integer(at, inner),
        ExprKind::Unary(operator, _) | ExprKind::Binary(_, operator, _) => {
            ["+", "-", "*", "/", "**"].contains(&operator.lower())
        }
        _ => at.designator(code).is_ok_and(|found| found.last().entity.category() == Ok(Category::Integer)),
    }
}
