//! Marks calls in device code with `!dir$ forceinline` or `!dir$ noinline`.

mod heat;

use std::collections::HashMap;

use itertools::Itertools;

use crate::analysis::{Edge, FORCEINLINE, NOINLINE, Size, require_reachable, written_around, written_before};
use crate::codegen::annotate;
use crate::edit::Fix;
use crate::kernel::Site;
use crate::message::{Proof, listed, reason, require};
use crate::rules::context::Context;
use crate::rules::cure::{require_no_conflict, require_safe_to_force};
use crate::rules::{Check, Phase, Rule};
use crate::sema::{Node, NodeKey};
use crate::syntax::Head;
use crate::{InlinePolicy, Profile, Status, Variant};

pub static RULE: Rule = Rule {
    name: "inline",
    summary: "Inlines the hot calls that LLVM would not, and keeps large cold ones out of line",
    profile: Profile::Source,
    phase: Phase::Optimise,
    defects: &[],
    doc: include_str!("inline.md"),
    unmet: Status::Declined,
    checks: &[Check::Site(check)],
};

/// LLVM inlines a callee of fewer operations by itself, unless many of them go through descriptors.
const LARGE: usize = 1000;
/// LLVM inlines a callee of fewer operations in any case, and its call would cost more than its code.
const SMALL: usize = 300;
/// The operations that `forceinline` may bring into one kernel or procedure.
const BUDGET: usize = 10_000;
/// The operations that the second and later copies of one callee may add up to. The link option
/// `-openmp-opt-inline-device` inlines every call that has no `noinline`, however large.
const MAX_REPEATED: usize = 4 * BUDGET;

/// The calls that one directive would reach.
struct Candidate<'a> {
    statement: Node<'a>,
    edges: Vec<Edge<'a>>,
    size: Size,
}

fn check(cx: &Context, site: &Site) -> Proof<()> {
    let choice = cx.choice(site.anchor);
    let unless_as_written = (choice.variant != Some(Variant::AsWritten)).then_some(cx.settings.inline);
    let Some(policy) = choice.inline.or(unless_as_written).filter(|&policy| policy != InlinePolicy::Never) else {
        return Ok(());
    };
    let statements = site.statements().filter(|node| node.head() != Head::Specification);
    let (marked, free): (Vec<_>, Vec<_>) =
        statements.flat_map(|node| candidates(cx, node)).partition(|candidate| candidate.directives().next().is_some());
    let already_forced =
        marked.iter().filter(|candidate| candidate.directives().any(|line| line.first_word() == FORCEINLINE));
    let mut spent = already_forced.fold(Size::default(), |sum, candidate| sum.plus(candidate.size)).at_most;
    let edges = marked.iter().chain(&free).flat_map(|candidate| &candidate.edges);
    let copies = edges.filter_map(Edge::target).counts_by(Node::key);
    let mut chosen = Vec::new();
    for candidate in free.iter().sorted_by_key(|candidate| candidate.size.at_most) {
        let word = match policy {
            InlinePolicy::Always => candidate.edges.iter().any(|edge| !edge.targets.is_empty()).then_some(FORCEINLINE),
            _ => wanted(cx, site, candidate, &copies),
        };
        let Some(word) = word else { continue };
        let allowed = candidate.require_markable(cx).and_then(|()| {
            if word == FORCEINLINE {
                candidate.require_forceable(cx)?;
                let total = spent.saturating_add(candidate.size.at_most);
                require!(
                    policy == InlinePolicy::Always || total <= BUDGET,
                    "the budget of {BUDGET} operations is spent"
                );
                spent = total;
            }
            Ok(())
        });
        match allowed {
            Ok(()) => chosen.push((word, candidate)),
            Err(why) => {
                let remark = reason!("{} gets no `{word}`: {}", listed(candidate.names()), why);
                cx.remark(candidate.statement, Status::Declined, remark);
            }
        }
    }
    propose(cx, site, chosen)
}

/// One candidate for the calls that a directive on the statement would reach, and one for each other call.
fn candidates<'a>(cx: &Context, statement: Node<'a>) -> Vec<Candidate<'a>> {
    let (reached, others): (Vec<_>, Vec<_>) =
        statement.edges().into_iter().partition(|edge| require_reachable(edge).is_ok());
    let groups =
        [reached].into_iter().chain(others.into_iter().map(|edge| vec![edge])).filter(|edges| !edges.is_empty());
    let candidates = groups.map(|edges| {
        let size = edges.iter().map(|edge| cx.calls.size_of_call(edge)).fold(Size::default(), Size::plus);
        Candidate { statement, edges, size }
    });
    candidates.collect()
}

/// The directive that `auto` wants. `copies` counts the site's calls of each procedure.
fn wanted(cx: &Context, site: &Site, candidate: &Candidate, copies: &HashMap<NodeKey, usize>) -> Option<&'static str> {
    let Candidate { edges, size, .. } = candidate;
    if size.at_least < SMALL {
        return None;
    }
    let copies_of = |edge: &Edge| edge.target().map_or(1, |target| copies[&target.key()]);
    let is_repeated = |edge: &Edge| {
        let size = cx.calls.size_of_call(edge).at_least;
        size >= LARGE && size.saturating_mul(copies_of(edge) - 1) > MAX_REPEATED
    };
    let passes_private_storage = edges.iter().any(|edge| heat::passes_private_storage(site, edge));
    if edges.iter().all(is_repeated) {
        Some(NOINLINE)
    } else if edges.iter().all(|edge| heat::is_cold(site, edge)) {
        // Out of line, it would pin the array to scratch memory on the hot path too.
        (!passes_private_storage && !size.stops).then_some(NOINLINE)
    } else {
        (cx.is_build() || (passes_private_storage && size.at_least >= LARGE)).then_some(FORCEINLINE)
    }
}

fn propose(cx: &Context, site: &Site, chosen: Vec<(&'static str, &Candidate)>) -> Proof<()> {
    if chosen.is_empty() {
        return Ok(());
    }
    require_no_conflict(cx, site.anchor, site.ids.clone())?;
    let summaries = [FORCEINLINE, NOINLINE].into_iter().filter_map(|wanted| {
        let marked = chosen.iter().filter(|(word, _)| *word == wanted);
        let names: Vec<_> = marked.flat_map(|(_, candidate)| candidate.names()).unique().collect();
        (!names.is_empty()).then(|| format!("{} `{wanted}`", listed(names)))
    });
    let mut fix = Fix::new(reason!("marked calls of {}", summaries.format(", and of ")));
    for (word, candidate) in chosen {
        annotate(&mut fix, candidate.statement, word)?;
    }
    // Another rule's code must not come between a directive and its call.
    fix.claim(site.ids.clone());
    cx.propose(site.anchor, fix)
}

impl<'a> Candidate<'a> {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.edges.iter().map(|edge| edge.name.text.spelled()).unique()
    }

    fn directives(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        written_before(self.statement).chain(written_around(self.statement))
    }

    fn require_markable(&self, cx: &Context) -> Proof<()> {
        cx.require_editable(self.statement)?;
        require!(!self.statement.needs_openmp, "without OpenMP, the directive would apply to the next statement");
        self.edges.iter().try_for_each(require_reachable)
    }

    fn require_forceable(&self, cx: &Context) -> Proof<()> {
        let mut targets = self.edges.iter().flat_map(|edge| &edge.targets);
        require!(!targets.any(|&target| cx.calls.graph.is_recursive(target)), "it is recursive");
        require!(
            !self.size.is_open,
            "the source of it or of a procedure that it calls was not found, so it may be recursive"
        );
        self.edges.iter().try_for_each(|edge| require_safe_to_force(cx, edge))
    }
}
