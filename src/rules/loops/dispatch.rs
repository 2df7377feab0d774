//! Replaces a loop construct with explicit loops over team and thread numbers.
//!
//! This is the grid-stride form, and also the cure for each clause that flang gets wrong on a loop.

use indoc::formatdoc;
use itertools::Itertools;

use super::Nest;
use super::copies::Copies;
use super::directives::Directives;
use super::host_copy::HostCopies;
use super::mapping::{Frame, Mapping, Share};
use super::nest::Workers;
use super::reduction::Operator;
use super::space::Space;
use crate::edit::Fix;
use crate::omp::{Clause, Leaf};
use crate::rules::Context;
use crate::sema::{Proof, Region, first_unwritten_reads, reason, require};
use crate::source::words::names;
use crate::syntax::Fragment;

const TEAM_SIZE: u32 = 128;
/// Enough to fill the largest GPUs. A team for every 128 iterations makes reductions several times slower.
const MAX_TEAMS: u32 = 3200;
/// Each thread of a reduction by hand ends with atomic updates of the same few addresses.
const MAX_TEAMS_WITH_ATOMICS: u32 = 256;

pub struct Dispatch<'d, 'a> {
    cx: &'d Context<'d>,
    nest: &'d Nest<'a>,
    workers: Workers,
    space: Space,
}

/// The data-sharing clauses, as code and as clauses for the remaining directives.
struct Sharing<'s, 'a> {
    copies: Copies<'s, 'a>,
    host: HostCopies,
    directives: Directives,
    /// Whether the worker that runs the last iteration must know that.
    copies_out: bool,
    /// Whether every worker must have read an original before any writes it.
    needs_barrier: bool,
    has_atomics: bool,
    linear: Frame,
}

impl<'d, 'a> Dispatch<'d, 'a> {
    pub fn new(cx: &'d Context<'d>, nest: &'d Nest<'a>) -> Proof<Self> {
        let region = nest.region;
        let inner = region.nested().find(|inner| {
            !matches!(inner.directive.leaves[..], [Leaf::Simd | Leaf::Atomic | Leaf::Ordered | Leaf::OtherBlock])
                && !inner.directive.name.lower().starts_with("flush")
        });
        if let Some(inner) = inner {
            return Err(reason!("the loop holds the `{}` at line {}", inner.directive.name, inner.node.line()));
        }
        for (_, counter) in nest.loops.iter().filter(|_| region.has(Leaf::Simd)) {
            let index = counter.index.text.lower();
            let is_mapped =
                |outer: Region| outer.directive.lists("map", index) || outer.directive.clause("defaultmap").is_some();
            let is_lost = region.and_wrappers().any(|outer| outer.has(Leaf::Target) && !is_mapped(outer));
            require!(
                is_lost || region.directive.lists("private", index),
                "`simd` leaves a value in `{index}`, which may be used"
            );
        }
        Ok(Self { cx, nest, workers: nest.workers()?, space: Space::new(nest, &cx.prefix(region.ids()))? })
    }

    pub fn propose(&self, message: &str) -> Proof<()> {
        let (nest, region) = (self.nest, self.nest.region);
        let mut sharing = self.sharing()?;
        let mut fix = Fix::new(message);
        let teams = self.size_grid(&mut sharing, &mut fix);
        let frame = self.frame(&sharing, teams.is_some())?;
        if let Some(preparation) = nest.preparation()? {
            return self.cx.propose(region.node, preparation);
        }
        let (host_open, host_close) = sharing.host.frame();
        let (body_open, body_close) = nest.enclose(self.cx, &mut fix, nest.body.clone(), "")?;
        let barrier = "!$omp barrier\n";
        let ends_with_barrier = self.workers.threads
            && !sharing.directives.has(Leaf::Parallel)
            && !region.has_clause("nowait")
            && nest.own_parallel().is_none();
        let set_up = [frame.set_up.as_str(), if sharing.needs_barrier { barrier } else { "" }].concat();
        let close =
            [sharing.directives.close().as_str(), host_close, if ends_with_barrier { barrier } else { "" }].concat();
        let mut ends = vec![
            (nest.innermost().last(), body_close + &frame.close),
            (nest.outermost().last(), sharing.copies.close()),
        ];
        ends.push((region.end_node().unwrap_or(nest.outermost().last()), close));
        fix.replace(region.node, host_open + &sharing.directives.open());
        fix.replace(
            nest.outermost(),
            sharing.copies.open(&frame.declarations, &set_up) + &frame.open + &self.fence() + &body_open,
        );
        for (header, _) in &nest.loops[1..] {
            fix.delete(*header);
        }
        for end in nest.loops.iter().map(|(header, _)| header.last()).chain(region.end_node()) {
            fix.replace(
                end,
                ends.iter().filter(|(node, _)| *node == end).map(|(_, code)| code.as_str()).collect::<String>(),
            );
        }
        fix.claim(region.ids());
        self.cx.propose(region.node, fix)
    }

    fn sharing(&self) -> Proof<Sharing<'_, 'a>> {
        let (nest, region, p) = (self.nest, self.nest.region, &self.space.prefix);
        let directive = region.directive();
        let is_copied_out = |name: &Fragment| directive.lists("lastprivate", name.lower());
        let mut host = HostCopies::default();
        for name in
            directive.items("firstprivate").iter().filter(|name| region.has(Leaf::Target) && !is_copied_out(name))
        {
            host.add(self.cx, region, name, p)?;
        }
        let has_parallel = region.has(Leaf::Parallel) || (self.workers.teams && self.workers.threads);
        let mut sharing = Sharing {
            copies: Copies::new(self.cx, nest.innermost(), p),
            directives: Directives::new(region, has_parallel, host.names.is_empty()),
            host,
            copies_out: false,
            needs_barrier: false,
            has_atomics: false,
            linear: Frame::default(),
        };
        let mut results = Vec::new();
        for clause in &directive.clauses {
            match clause.name.lower() {
                "firstprivate" => {
                    for name in clause.items().iter().filter(|name| region.may_write(name.lower())) {
                        sharing.copies.copy_in(name)?;
                        sharing.needs_barrier |= is_copied_out(name);
                    }
                }
                "lastprivate" | "linear" => self.copy_out(clause, &mut sharing)?,
                "reduction" => self.reduce(clause, &mut sharing)?,
                _ => continue,
            }
            results.extend(
                clause
                    .items()
                    .into_iter()
                    .filter(|name| !clause.is("firstprivate") && !directive.lists("map", name.lower())),
            );
        }
        require!(!(sharing.needs_barrier && self.workers.teams), "a variable is copied both in and out across teams");
        sharing.needs_barrier &= self.workers.threads;
        // A combined construct maps its results, which the separate `target` would not.
        let results = (!results.is_empty())
            .then(|| format!("map(tofrom: {})", results.iter().unique_by(|name| name.compact()).join(", ")));
        for clause in results.into_iter().chain(sharing.host.map_clause()) {
            sharing.directives.add(&[Leaf::Target], clause);
        }
        self.privatise(&mut sharing)?;
        Ok(sharing)
    }

    /// The indices and the `private` variables: in the BLOCK where they can be, and else on a directive.
    fn privatise(&self, sharing: &mut Sharing) -> Proof<()> {
        let (nest, directive) = (self.nest, self.nest.region.directive());
        let indices = nest.loops.iter().map(|(_, counter)| counter.index.text.clone());
        let mut kept = Vec::new();
        for name in indices.chain(directive.items("private")).unique_by(Fragment::compact) {
            let Err(why) = sharing.copies.private(&name) else { continue };
            require!(sharing.directives.has(Leaf::Parallel) || sharing.directives.has(Leaf::Teams), "{}", why.0);
            require!(!nest.bounds_mention(name.lower()), "the loop's bounds use the private `{name}`");
            if nest
                .innermost()
                .variable(&name)
                .and_then(|variable| variable.lifecycle())
                .is_ok_and(|life| life.default_values && !life.allocatables && !life.finaliser)
            {
                sharing.copies.initialise_elements(&name)?;
            }
            kept.push(name);
        }
        if !kept.is_empty() {
            let owner = if sharing.directives.has(Leaf::Parallel) { Leaf::Parallel } else { Leaf::Teams };
            sharing.directives.add(&[owner], format!("private({})", kept.iter().join(", ")));
        }
        if directive.clauses_named("default").any(|clause| clause.text.compact() == "default(private)") {
            let bounds = nest.loops.iter().flat_map(|(header, counter)| counter.bounds().map(|bound| (*header, bound)));
            for (header, bound) in bounds.filter(|(header, bound)| header.integer(bound).is_none()) {
                let is_shared = |name: &str| directive.lists("shared", name) || header.is_intrinsic(name);
                require!(names(bound.text.lower()).all(is_shared), "`default(private)` would hide the bound `{bound}`");
            }
        }
        Ok(())
    }

    fn copy_out(&self, clause: &Clause, sharing: &mut Sharing) -> Proof<()> {
        let (p, is_linear) = (&self.space.prefix, clause.is("linear"));
        let is_last = format!("{p}is_last");
        let (before_colon, after_colon) = clause.halves();
        require!(is_linear || before_colon.is_none(), "`{}` has a modifier", clause.text);
        sharing.copies_out = true;
        for name in clause.items() {
            if let Some(axis) = self.space.axes.iter().find(|axis| axis.index.eq_ignore_ascii_case(name.lower())) {
                sharing.copies.set_after(&name, &axis.value(&axis.count), &is_last);
                continue;
            }
            if is_linear {
                let step = after_colon.as_ref().filter(|_| before_colon.is_some());
                require!(
                    step.is_none_or(|step| step.split(b',').len() == 1 && !step.compact().starts_with("step(")),
                    "`{}` has a modifier",
                    clause.text
                );
                let (holder, by) =
                    (sharing.copies.holder(&name)?, format!("{p}linear{}", sharing.linear.open.lines().count() + 1));
                sharing.copies.copy_in(&name)?;
                sharing.needs_barrier = true;
                sharing.linear.declarations += &format!("integer(8) :: {by}\n");
                sharing.linear.set_up += &format!("{by} = {}\n", step.map_or("1", Fragment::spelled));
                sharing.linear.open += &format!("{name} = {holder} + {p}it*{by}\n");
            }
            sharing.copies.copy_out(&name, &is_last)?;
        }
        Ok(())
    }

    /// flang reduces scalars properly on `teams` and `parallel`. The rest is done by hand.
    fn reduce(&self, clause: &Clause, sharing: &mut Sharing) -> Proof<()> {
        let (at, directives) = (self.nest.innermost(), &sharing.directives);
        let crosses_teams = self.workers.teams && self.nest.region.has(Leaf::Loop);
        let has_owner = directives.has(Leaf::Teams) || (directives.has(Leaf::Parallel) && !crosses_teams);
        let modifier = clause.halves().0.map(|operator| operator.to_string()).unwrap_or_default();
        require!(!modifier.contains(','), "`{}` has a modifier", clause.text);
        let (kept, by_hand): (Vec<_>, Vec<_>) = clause.items().into_iter().partition(|name| {
            has_owner
                && !name.lower().contains(['(', '%'])
                && at.variable(name).and_then(|variable| variable.rank()).is_ok_and(|rank| rank == 0)
        });
        if !kept.is_empty() {
            sharing
                .directives
                .add(&[Leaf::Teams, Leaf::Parallel], format!("reduction({modifier}: {})", kept.iter().join(", ")));
        }
        for name in by_hand {
            require!(
                !name.lower().contains(['(', '%']),
                "the reduction is over `{name}`, which is a part of a variable"
            );
            sharing.copies.reduce(&name, &Operator::of(clause)?)?;
            sharing.has_atomics = true;
        }
        Ok(())
    }

    /// Chooses the numbers of teams and threads that the user has left open. The host counts the iterations
    /// only for that: the loop is right with any number of teams. Returns the number's name if it is ours.
    fn size_grid(&self, sharing: &mut Sharing, fix: &mut Fix) -> Option<String> {
        let (region, p) = (self.nest.region, &self.space.prefix);
        let is_given = |clause: &str| region.and_wrappers().any(|outer| outer.directive.clause(clause).is_some());
        let teams = region.and_wrappers().find(|outer| outer.has(Leaf::Teams)).filter(|_| self.workers.teams)?;
        let target = teams
            .and_wrappers()
            .find(|outer| outer.has(Leaf::Target))
            .filter(|_| self.nest.asks_for_ids().is_none())?;
        let size = if self.workers.threads { self.cx.choice(region.node).team_size.unwrap_or(TEAM_SIZE) } else { 1 };
        let mut clauses = Vec::new();
        if self.workers.threads && !is_given("thread_limit") && !is_given("num_threads") {
            clauses.push(format!("thread_limit({size})"));
        }
        let count = (!is_given("num_teams")).then(|| format!("{p}teams"));
        if let Some(count) = &count {
            let (trips, most) =
                (self.space.trips(), if sharing.has_atomics { MAX_TEAMS_WITH_ATOMICS } else { MAX_TEAMS });
            let code = formatdoc! {"
                block
                integer :: {count}
                {}{}{count} = {most}
                if ({trips} < {}) {count} = 1 + ({trips} - 1)/{size}
                ", self.space.declarations(), self.space.set_up(), u64::from(most) * u64::from(size)
            };
            let at_least_one = if size == 1 { format!("if ({count} < 1) {count} = 1") } else { String::new() };
            fix.before(target.node, code + &at_least_one)
                .after(target.node.at(target.last), "end block")
                .claim(target.ids());
            clauses.push(format!("num_teams({count})"));
        }
        if teams.at == region.at {
            clauses.into_iter().for_each(|clause| sharing.directives.add(&[Leaf::Teams], clause));
        } else if !clauses.is_empty() {
            fix.append(teams.node, format!(" {}", clauses.join(" ")));
        }
        count
    }

    fn frame(&self, sharing: &Sharing, has_few_teams: bool) -> Proof<Frame> {
        let (nest, p) = (self.nest, &self.space.prefix);
        let mapping = Mapping { at: nest.innermost(), space: &self.space, workers: self.workers };
        let is_grid_small = has_few_teams || !self.workers.teams || self.user_asks_for_few_teams();
        let index_types: Option<Vec<_>> = nest
            .loops
            .iter()
            .zip(&self.space.axes)
            .map(|((header, counter), axis)| {
                let index = header.variable(&counter.index.text).ok().filter(|_| axis.step.is_none())?;
                match index.kind() {
                    Some(4) => Some("integer(4)"),
                    Some(8) => Some("integer(8)"),
                    _ => index.type_spec().is_ok_and(|(_, spec)| spec.text.lower() == "integer").then_some("integer"),
                }
            })
            .collect();
        let mut frame = match (nest.demanded_schedule()?, index_types) {
            (Some((among_teams, among_threads)), _) => mapping.scheduled(&among_teams, &among_threads),
            (None, Some(types)) if self.cx.is_build() && is_grid_small && !sharing.copies_out => {
                mapping.carried(&types)
            }
            _ => mapping.cyclic(),
        };
        if sharing.copies_out {
            frame.declarations += &format!("logical :: {p}is_last\n{}", sharing.linear.declarations);
            frame.set_up += &format!("{p}is_last = .false.\n{}", sharing.linear.set_up);
            frame.open +=
                &format!("{p}is_last = {} == {} - 1\n{}", mapping.number(), self.space.trips(), sharing.linear.open);
        }
        Ok(frame)
    }

    fn user_asks_for_few_teams(&self) -> bool {
        self.nest.region.and_ancestors().flat_map(|outer| outer.directive().clause("num_teams")).all(|clause| {
            clause.expr().and_then(|count| self.nest.region.node.integer(&count)).is_some_and(|count| count < 1 << 20)
        })
    }

    /// LLVM hoists the descriptor of every `q(i)%field` out of the stride loop, until the registers spill.
    /// A flush that it cannot rule out keeps those loads where they are, and is harmless if it runs.
    fn fence(&self) -> String {
        let has_fields = self
            .nest
            .statements()
            .any(|node| node.text().lower().contains('%') && node.text().compact().contains(")%"));
        let index = &self.space.axes[self.space.axes.len() - 1].index;
        if self.cx.is_build() && has_fields {
            format!("if ({index} == -2147483647) then\n!$omp flush\nend if\n")
        } else {
            String::new()
        }
    }
}

impl Nest<'_> {
    /// The static schedule that the clauses give, if the body can tell it from a cyclic one.
    pub fn demanded_schedule(&self) -> Proof<Option<(Share, Share)>> {
        let directive = self.region.directive();
        let share = |clause: &str| {
            let arguments = directive.items(clause);
            (arguments.first()?.lower() == "static")
                .then(|| arguments.get(1).map_or(Share::Even, |size| Share::Chunks(size.to_string())))
        };
        let (among_teams, among_threads) = (share("dist_schedule"), share("schedule"));
        let one = Share::Chunks("1".into());
        let workers = self.workers()?;
        let is_cyclic = match (&among_teams, &among_threads) {
            (None, None) => true,
            (None, Some(share)) => *share == one,
            (Some(share), _) => *share == one && !workers.threads,
        };
        if is_cyclic || !self.shows_its_schedule() {
            return Ok(None);
        }
        Ok(Some((among_teams.unwrap_or(Share::Even), among_threads.unwrap_or(one))))
    }

    /// Whether results can depend on which worker runs which iteration.
    fn shows_its_schedule(&self) -> bool {
        let region = self.region;
        let items = |clause: &'static str| region.and_ancestors().flat_map(move |outer| outer.directive.items(clause));
        let own: Vec<_> =
            items("private").chain(items("firstprivate")).filter(|name| !self.is_index(name.lower())).collect();
        let carries = || {
            own.iter().zip(first_unwritten_reads(region.node, self.body.clone(), &own)).any(|(name, read)| {
                read.is_some()
                    && (region.may_write(name.lower()) || !region.directive.lists("firstprivate", name.lower()))
            })
        };
        let is_alone = region.and_wrappers().any(|outer| outer.has(Leaf::Target))
            || region.has(Leaf::Parallel) && !region.has(Leaf::Distribute);
        !is_alone || self.asks_for_ids().is_some() || self.calls_asking_procedure() || carries()
    }

    /// A procedure that is not pure may ask for ids too.
    fn calls_asking_procedure(&self) -> bool {
        self.statements().flat_map(|node| node.effects().calls).any(|call| match call.callee {
            crate::sema::Callee::Procedures(found) => {
                found.iter().any(|procedure| procedure.inside().any(|node| node.text().lower().contains("omp_get_")))
            }
            _ => false,
        })
    }
}
