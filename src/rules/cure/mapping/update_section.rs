//! Cures `target update` of a section whose elements are not adjacent.

use itertools::Itertools;

use super::helper::{Helper, add_helpers, dummy_type};
use super::item::{take_out, updated_items};
use crate::analysis::Bound;
use crate::codegen::{
    Declarations, Destination, Frame, Host, Presence, only_with_openmp, require_assignable, require_repeatable,
};
use crate::edit::Fix;
use crate::message::{Proof, listed, reason, require};
use crate::omp::{Clause, ClauseKind, Modifier};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Designator, Node, Region, Spelling};
use crate::syntax::{Expr, ExprKind, Fragment};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "update-section",
    summary: "Lets `target update` move a section with gaps, such as the face of a grid",
    profile: Profile::Source,
    phase: Phase::Cure,
    defects: &[Defect::SectionUpdate],
    doc: include_str!("update_section.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let at = region.node;
    let mut sections = updated_items(region);
    sections.retain(|(_, item)| may_have_gaps(at, item));
    if sections.is_empty() {
        return Ok(());
    }
    region.require_bound()?;
    at.require_intrinsics(&["is_contiguous", "size", "int"])?;
    let destination = Destination::of(region)?;
    let texts = sections.iter().map(|(_, item)| &item.text).collect_vec();
    let mut fix = Fix::new(reason!("packed {} where it has gaps", listed(&texts)));
    let mut helpers = Vec::new();
    for (clause, item) in &sections {
        require!(clause.has_at_most(Modifier::Present), "`{}` has a mapper or an iterator", clause.text);
        require_repeatable(at, item)?;
        let modifier = if clause.has(Modifier::Present) { "present: " } else { "" };
        let device = Destination { device: destination.device.clone(), condition: None }.clauses().join(" ");
        let direct = format!("!$omp target update {}({modifier}{item}) {device}", clause.name);
        let (packed, helper) = packed(cx, region, clause, item, destination.device.as_ref())?;
        helpers.extend(helper);
        let choice = destination.guard().holding(Frame::when(format!("is_contiguous({item})")));
        fix.after(at, only_with_openmp(choice.around(format!("{}\nelse\n{packed}", direct.trim_end()))));
    }
    take_out(&mut fix, region, &texts);
    cx.propose(at, fix)?;
    add_helpers(cx, at, helpers)
}

fn may_have_gaps(at: Node, item: &Expr) -> bool {
    let Ok(section) = at.designator(item) else { return false };
    let spelled = |section: &Designator| {
        section
            .parts
            .iter()
            .flat_map(|part| part.subscripts.unwrap_or_default())
            .map(|subscript| subscript.text.compact())
            .collect_vec()
    };
    // Another rule may have given its parent a name since.
    let is_tested = at
        .known_to_be("is_contiguous")
        .filter_map(|tested| at.designator(tested).ok())
        .any(|tested| tested.last().entity == section.last().entity && spelled(&tested).ends_with(&spelled(&section)));
    let is_empty = |subscript: &Expr| match &subscript.kind {
        ExprKind::Range([Some(first), Some(last), None]) => {
            let [first, last] = [first, last].map(|end| Bound::new(at, end, Spelling::NamesOnly));
            first.zip(last).and_then(|(first, last)| (last - &first).value()).is_some_and(|span| span < 0)
        }
        _ => false,
    };
    section.rank(at).is_ok_and(|rank| rank > 0)
        && !section.leaves_no_gaps(at)
        && !section.has_vector_subscript(at)
        && !section.last().subscripts.unwrap_or_default().iter().any(is_empty)
        && !is_tested
}

/// The statements for a section with gaps, and the procedure that they call if they may not assign to it themselves.
fn packed(
    cx: &Context,
    region: Region,
    clause: &Clause,
    item: &Expr,
    device: Option<&Fragment>,
) -> Proof<(String, Option<Helper>)> {
    let (at, p) = (region.node, cx.prefix(region.ids()));
    let designator = at.designator(item)?;
    let (entity, rank) = (&designator.last().entity, designator.rank(at)?);
    require!(designator.substring.is_none(), "`{item}` is a substring");
    let lifecycle = entity.lifecycle()?;
    require!(
        !(lifecycle.pointers || lifecycle.allocatables || lifecycle.finaliser),
        "the elements of `{item}` are more than plain values"
    );
    require_assignable(at, entity)?;
    let section = format!("{p}section");
    if designator.is_definable() {
        let packing = Packing { prefix: &p, type_text: entity.type_text(at, cx.spelling())?, rank };
        return Ok((packing.code(clause, item, device, Frame::associate([(&section, item)])), None));
    }
    let host = Host::of(at)?;
    let (import, type_text) = dummy_type(cx, host.end, entity)?;
    let number = device.map(|_| Fragment::new(&format!("{p}number")));
    let mut dummies = Declarations::default();
    dummies.variable(&type_text, format!("{section}({})", vec![":"; rank].join(", "))).variables("integer", &number);
    let body = Packing { prefix: &p, type_text, rank }.code(clause, item, number.as_ref(), Frame::default());
    let names = [section].into_iter().chain(number.iter().map(Fragment::to_string)).join(", ");
    let text = only_with_openmp(format!("subroutine @({names})\n{import}{dummies}{body}end subroutine @"));
    let stem = format!("update_{}", entity.name);
    let helper = Helper::new(cx, &host, &stem, "Moves a section with gaps. Its argument has no intent.", &text)?;
    let arguments = [item.to_string()].into_iter().chain(device.map(|device| format!("int({device})"))).join(", ");
    Ok((format!("call {}({arguments})", helper.name), Some(helper)))
}

/// One kernel moves the elements between the section and a buffer, which one copy then moves.
struct Packing<'p> {
    prefix: &'p str,
    type_text: String,
    rank: usize,
}

impl Packing<'_> {
    /// `naming` gives the section its name.
    fn code(&self, clause: &Clause, item: &Expr, device: Option<&Fragment>, naming: Frame) -> String {
        let (p, rank) = (self.prefix, self.rank);
        let (section, buffer, presence) = (format!("{p}section"), format!("{p}packed"), Presence::new(p, device));
        let indices = (1..=rank).map(|dimension| format!("{p}i{dimension}")).collect_vec();
        let extents = (1..=rank).map(|dimension| format!("size({section}, {dimension})")).collect_vec();
        let mut locals = presence.declarations();
        locals
            .variable(format!("{}, allocatable", self.type_text), format!("{buffer}({})", vec![":"; rank].join(", ")));
        locals.variables("integer", &indices);
        let loops = indices
            .iter()
            .zip(&extents)
            .rev()
            .map(|(index, extent)| Frame::repeat(format!("do {index} = 1, {extent}")));
        let loops = loops.fold(Frame::default(), Frame::holding);
        let copy = |to: &str, from: &str| loops.around(format!("{to}({0}) = {from}({0})", indices.join(", ")));
        let kernel = format!(
            "!$omp target teams distribute parallel do collapse({rank}) map(alloc: {section}) map({}: {buffer}){}\n",
            clause.name.lower(),
            device.map_or(String::new(), |device| format!(" device({device})"))
        );
        let steps = match clause.kind {
            ClauseKind::To => [copy(&buffer, &section), kernel, copy(&section, &buffer)],
            _ => [kernel, copy(&buffer, &section), copy(&section, &buffer)],
        };
        let otherwise = if clause.has(Modifier::Present) {
            format!("else\nerror stop '{} is not on the device'", item.text.base_name())
        } else {
            String::new()
        };
        let frame = Frame::block(&locals).holding(naming).holding(Frame::when(presence.test(&section, rank)));
        frame.first(format!("allocate ({buffer}({}))", extents.join(", "))).last(otherwise).around(steps.concat())
    }
}
