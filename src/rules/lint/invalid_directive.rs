//! Reports mistakes that flang would reject, but could no longer see once the construct is rewritten.

use itertools::Itertools;

use crate::message::{Proof, reason, require};
use crate::omp::{ClauseKind, DefaultSharing, Leaf};
use crate::rules::context::Context;
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Attributes, Node, Region};
use crate::source::Class;
use crate::syntax::{Construct, Stmt};
use crate::{Profile, Status};

pub static RULE: Rule = Rule {
    name: "invalid-directive",
    summary: "Reports a construct that breaks OpenMP's rules, and keeps other rules from hiding the mistake",
    profile: Profile::Source,
    phase: Phase::Lint,
    defects: &[],
    doc: include_str!("invalid_directive.md"),
    unmet: Status::Error,
    checks: &[Check::Region(check)],
};

fn check(cx: &Context, region: Region) -> Proof<()> {
    if cx.is_follow_up || region.require_bound().is_err() {
        return Ok(());
    }
    let checks = [require_one_sharing, require_listed, require_chunk, require_no_escape, require_free_barrier];
    if let Err(mistake) = checks.iter().try_for_each(|check| check(region)) {
        cx.reject(region.node, mistake);
    }
    Ok(())
}

fn require_one_sharing(region: Region) -> Proof<()> {
    let items = ClauseKind::PRIVATISING
        .into_iter()
        .chain([ClauseKind::Shared])
        .flat_map(|clause| region.directive.items(clause).into_iter().map(move |item| (item, clause)));
    let variables = items.filter(|(item, _)| item.lower() == item.base_name());
    let variables: Vec<_> = variables.sorted_by(|one, other| one.0.lower().cmp(other.0.lower())).collect();
    for ((name, one), (twin, other)) in variables.iter().tuple_windows() {
        let may_pair = one == other || (*one, *other) == (ClauseKind::Firstprivate, ClauseKind::Lastprivate);
        require!(name.lower() != twin.lower() || may_pair, "`{name}` is in both `{one}` and `{other}`");
    }
    for (name, clause) in
        variables.iter().filter(|(_, clause)| ![ClauseKind::Shared, ClauseKind::Firstprivate].contains(clause))
    {
        let is_constant = region.node.variable(name).is_ok_and(|entity| entity.has(Attributes::PARAMETER));
        require!(!is_constant, "`{clause}` lists the constant `{name}`");
    }
    Ok(())
}

fn require_listed(region: Region) -> Proof<()> {
    if region.directive.default_sharing() != Some(DefaultSharing::None) {
        return Ok(());
    }
    for (name, variable) in region.variables_without_sharing() {
        let mut mentions = region.node.span_of(region.ids()).filter(|node| node.mentions(name.lower()));
        // flang has rules of its own for these.
        let is_excused = mentions.any(|node| {
            node.class == Class::Omp
                || !region.node.implies(node)
                || [node]
                    .into_iter()
                    .chain(node.ancestors())
                    .any(|outer| outer.is_do_concurrent() || outer.opens(Construct::Forall))
                || (node.opens(Construct::Do) && region.do_loop.is_some())
        });
        let is_declared = !variable.symbol.declared_at.is_empty() && !variable.has(Attributes::EQUIVALENCE);
        require!(
            is_excused || !is_declared || variable.is_declare_target() != Some(false),
            "`default(none)` needs a clause for `{name}`"
        );
    }
    Ok(())
}

fn require_chunk(region: Region) -> Proof<()> {
    require!(region.constant(ClauseKind::Schedule).is_none_or(|size| size > 0), "the chunk size is not positive");
    Ok(())
}

fn require_no_escape(region: Region) -> Proof<()> {
    if region.has(Leaf::Transform) {
        return Ok(());
    }
    let may_jump = |node: &Node| ["exit", "cycle", "return"].iter().any(|word| node.mentions(word));
    for node in certain_statements(region).filter(may_jump) {
        let named = |name: &Option<crate::syntax::Fragment>| {
            node.ancestors().find(|outer| match name {
                Some(name) => outer.construct_name().is_some_and(|own| own.eq_ignore_ascii_case(name.lower())),
                None => outer.opens(Construct::Do),
            })
        };
        let escapes = match node.syntax().action() {
            Stmt::Exit(name) => named(name).is_some_and(|left| left.id <= region.do_loop.unwrap_or(region.at)),
            Stmt::Cycle(name) => named(name).is_some_and(|left| left.id < region.at),
            other => matches!(other, Stmt::Return),
        };
        require!(
            !escapes,
            "line {} jumps out of the construct; put the rest of it under an IF, and jump after its end",
            node.line()
        );
    }
    Ok(())
}

fn require_free_barrier(region: Region) -> Proof<()> {
    let around = region.parent().filter(|outer| outer.has(Leaf::Do) && region.node.is_compiled_with(outer.node));
    match around.filter(|_| region.has(Leaf::Barrier)) {
        Some(outer) => Err(reason!("a `barrier` may not stand in the worksharing loop at line {}", outer.node.line())),
        None => Ok(()),
    }
}

/// Those that are compiled whenever the directive is.
fn certain_statements<'a>(region: Region<'a>) -> impl Iterator<Item = Node<'a>> {
    region.node.span_of(region.contents()).filter(move |node| node.class == Class::Code && region.node.implies(*node))
}
