//! Steps that bring a loop construct into the plain form that the rules edit.

use crate::edit::Fix;
use crate::kernel::{Loop, Nest};
use crate::message::{Proof, reason, require};
use crate::sema::{Node, Region};
use crate::source::Class;
use crate::source::words::split_word;
use crate::syntax::{Construct, Head, construct_name};

impl Nest<'_> {
    /// Gives each of the loops an `end do` of its own, if one lacks it.
    pub fn with_end_dos(&self) -> Proof<Option<Fix>> {
        let ends: Vec<_> = self.loops.iter().map(|Loop { header, .. }| header.last()).collect();
        let is_labelled = |header: &Node| {
            header.opens(Construct::Do) && ends.contains(&header.last()) && label_span(*header).is_some()
        };
        require!(
            !self.outermost().ancestors().any(|outer| is_labelled(&outer)),
            "the loop shares its last statement with a loop outside the construct"
        );
        let mut fix = Fix::preparation();
        for header in
            self.outermost().span_of(self.outermost().id..self.outermost().last().id).rev().filter(is_labelled)
        {
            fix.splice(header, label_span(header).unwrap_or_default(), "do ");
            if !matches!(header.last().head(), Head::End(_)) || header.last().parent() != Some(header) {
                fix.after_aligned(
                    header.last(),
                    header,
                    format!("end do {}", header.construct_name().unwrap_or_default()),
                );
            }
        }
        fix.claim(self.region.ids());
        Ok((!fix.is_empty()).then_some(fix))
    }

    /// Whether the loop is also compiled without its directive.
    pub fn is_guarded(&self) -> bool {
        !self.outermost().implies(self.region.node)
    }

    /// The next step towards a construct whose directive, DO statements and ends can each be replaced.
    pub fn preparation(&self) -> Proof<Option<Fix>> {
        if let Some(fix) = into_one_arm(self.region)? {
            return Ok(Some(fix));
        }
        let first = self.outermost();
        let mut around =
            first.span_of(self.region.at..self.body.start).chain(first.span_of(self.body.end..self.region.last));
        let foreign = around.find(|node| matches!(node.class, Class::Acc | Class::Dir) && first.implies(*node));
        if let Some(foreign) = foreign {
            return Err(reason!("the directive at line {} belongs to the loop too", foreign.line()));
        }
        self.with_end_dos()
    }
}

/// The step after which code can go before and after a construct under the same conditions as its directive.
pub fn into_one_arm(region: Region) -> Proof<Option<Fix>> {
    if let Some(end) = region.shared_end()? {
        let mut fix = Fix::preparation();
        fix.delete(end).claim(region.ids());
        return Ok(Some(fix));
    }
    let (directive, last) = (region.node, region.last_node());
    match region.do_loop.map(|id| directive.at(id)) {
        Some(first) if !first.implies(directive) => under_its_directive(region, first).map(Some),
        _ => {
            require!(directive.is_compiled_with(last), "the construct ends under another condition");
            Ok(None)
        }
    }
}

/// Copies a loop into its directive's preprocessor arm. The original stays for the other arms.
fn under_its_directive(region: Region, first: Node) -> Proof<Fix> {
    let (directive, last) = (region.node, first.last());
    let source = directive.source();
    let condition = source.arms.condition(directive.arm, first.arm);
    let condition =
        condition.ok_or_else(|| reason!("a template condition stands between the directive and its loop"))?;
    let defines = |node: Node| {
        node.class == Class::Preprocessor
            && ["define", "undef"].iter().any(|word| source.line(node.lines.start).contains(word))
    };
    require!(!directive.span_of(region.ids()).any(defines), "a macro is defined between the directive and its end");
    let shares_line = last.id < last.at(0).last().id && last.at(last.id + 1).lines.start < last.lines.end;
    require!(!shares_line, "another statement follows the loop on its last line");
    let mut fix = Fix::preparation();
    fix.delete(directive).before(first, format!("#if {condition}"));
    fix.copy_before(first, directive, directive).copy_before(first, first, last);
    if let Some(end) = region.end_node() {
        fix.delete(end).copy_before(first, end, end);
    }
    fix.before(first, "#else").after(last, "#endif").claim(region.ids());
    Ok(fix)
}

/// In `do 10, i = 1, n`, where `do 10, ` is.
fn label_span(header: Node) -> Option<std::ops::Range<usize>> {
    let text = header.text().lower();
    let statement = construct_name(text).1;
    let (label, rest) = split_word(split_word(statement).1);
    label.parse::<u32>().ok()?;
    Some(text.len() - statement.len()..text.len() - rest.trim_start_matches([',', ' ']).len())
}
