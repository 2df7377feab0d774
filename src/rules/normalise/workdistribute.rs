//! Carries out `workdistribute`.

use itertools::Itertools;

use crate::analysis::{CallKind, Place};
use crate::codegen::{Declarations, Frame};
use crate::edit::{Fix, spliced};
use crate::message::{Proof, reason, require};
use crate::omp::{Clause, ClauseKind, MapType};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::intrinsics::Intrinsic;
use crate::sema::{Attributes, Node, Region, Spelling};
use crate::source::Class;
use crate::syntax::{Expr, ExprKind, Stmt};
use crate::{Defect, Profile, Status};

pub static RULE: Rule = Rule {
    name: "workdistribute",
    summary: "Makes each assignment in `workdistribute` a kernel",
    profile: Profile::Build,
    phase: Phase::Normalise,
    defects: &[Defect::Workdistribute],
    doc: include_str!("workdistribute.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    let Some(kernel) = region.target().filter(|_| region.directive.is_workdistribute()) else { return Ok(()) };
    let constructs = region.and_wrappers().take_while(|outer| outer.at >= kernel.at).collect_vec();
    require!(constructs.iter().any(|outer| outer.at == kernel.at), "its kernel holds other statements too");
    for construct in &constructs {
        construct.require_bound()?;
        construct.shared_end()?;
        let is_plain = |clause: &&Clause| {
            matches!(clause.kind, ClauseKind::Map | ClauseKind::Device | ClauseKind::NumTeams | ClauseKind::ThreadLimit)
        };
        if let Some(clause) = construct.directive.clauses.iter().find(|clause| !is_plain(clause)) {
            return Err(reason!("`{}` would not hold across several kernels", clause.text));
        }
    }
    if let Some(name) = kernel.written_values().first() {
        return Err(reason!("`{name}` would not pass from one kernel to the next"));
    }
    let device = kernel.directive.clause(ClauseKind::Device).map_or(String::new(), |clause| clause.text.to_string());
    let (mut fix, prefix) = (Fix::new("made each assignment a kernel"), cx.prefix(kernel.ids()));
    let mut maps = kernel.directive.clauses_of(ClauseKind::Map).map(|clause| clause.text.to_string()).collect_vec();
    let mut scalars = String::new();
    for (name, variable) in kernel.outer_variables() {
        match (kernel.directive.lists(ClauseKind::Map, name.lower()), variable.rank() == Ok(0) && variable.is_number())
        {
            (true, true) => scalars += &format!(" map(alloc: {name})"),
            (false, false) => maps.push(format!(
                "map({}: {name})",
                if kernel.may_write(name.lower()) { MapType::ToFrom } else { MapType::To }
            )),
            _ => {}
        }
    }
    for node in region.node.span_of(region.contents()).filter(|node| matches!(node.class, Class::Code | Class::Omp)) {
        let Stmt::Assignment { target, .. } = node.syntax() else {
            return Err(reason!("line {} is not an assignment", node.line()));
        };
        let clauses = format!("{device}{scalars}");
        let code = in_parallel(node, target, &prefix, &clauses)
            .unwrap_or_else(|| Frame::directive("target", &clauses).around(node.text().spelled()));
        fix.replace(node, code);
    }
    constructs
        .iter()
        .flat_map(|construct| construct.directive_and_end())
        .for_each(|directive| _ = fix.delete(directive));
    let data = Frame::directive("target data", format!("{} {device}", maps.join(" ")));
    fix.enclose(kernel.node, kernel.last_node(), &data).claim(kernel.ids());
    cx.propose(region.node, fix)
}

/// For an assignment in which each element depends only on the same element of other arrays. The host names the
/// arrays, so that all count from 1.
fn in_parallel(at: Node, target: &Expr, p: &str, clauses: &str) -> Option<String> {
    let (effects, rank) = (at.effects(), at.rank_of(target).ok().filter(|&rank| rank > 0)?);
    let is_elemental = effects.calls.iter().all(|call| call.kind == CallKind::Intrinsic(Intrinsic::Elemental));
    let place = |expr| at.designator(expr).ok().map(|own| Place::new(at, &own, Spelling::NamesOnly));
    let whole = format!("({})", vec![":"; rank].join(","));
    let section = |expr: &Expr| {
        format!("{}{}", expr.text.compact(), if matches!(expr.kind, ExprKind::Apply(..)) { "" } else { &whole })
    };
    let (written, mut arrays) = (place(target)?, Vec::new());
    for access in &effects.accesses {
        let (array, own_rank) = (access.designator, at.rank_of(access.designator).ok()?);
        let is_plain = own_rank == 0
            || (own_rank == rank
                && at.designator(array).is_ok_and(|own| own.parts.len() == 1 && !own.has_vector_subscript(at)));
        let is_apart = section(array) == section(target) || !written.overlaps(&place(array)?);
        (is_elemental && is_plain && is_apart).then_some(())?;
        arrays.extend((own_rank > 0).then_some(array));
    }
    let has_constructor = ["[", "(/"].iter().any(|opening| at.text().lower().contains(opening));
    let is_constant = arrays.iter().any(|array| {
        array.base().and_then(|name| at.variable(name).ok()).is_none_or(|own| own.has(Attributes::PARAMETER))
    });
    (!has_constructor && !is_constant && at.is_intrinsic("size")).then_some(())?;
    let sections = arrays.iter().map(|array| section(array)).unique().collect_vec();
    let name = |text: &str| format!("{p}array{}", sections.iter().take_while(|own| *own != text).count() + 1);
    let indices = (1..=rank).map(|dimension| format!("{p}i{dimension}")).collect_vec();
    let elements =
        arrays.iter().map(|array| (array.text.span(), format!("{}({})", name(&section(array)), indices.join(", "))));
    let mut frame = Frame::block(Declarations::default().variables("integer", &indices))
        .holding(Frame::associate(sections.iter().map(|section| (name(section), section))))
        .first(format!("!$omp target teams distribute parallel do collapse({rank}) {clauses}"));
    for (dimension, index) in indices.iter().enumerate().rev() {
        frame = frame.holding(Frame::repeat(format!(
            "do {index} = 1, size({}, {})",
            name(&section(target)),
            dimension + 1
        )));
    }
    Some(frame.around(spliced(at.text(), elements)))
}
