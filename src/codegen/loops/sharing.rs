//! Turns a construct's data-sharing clauses into code, and into clauses for the directives that remain.

use itertools::Itertools;

use super::copies::Copies;
use super::directives::Directives;
use super::host_copy::HostCopies;
use super::replicas::Replicas;
use crate::codegen::clauses::{make_synchronous, remove_items};
use crate::codegen::code::{Declarations, Frame};
use crate::codegen::generator::Generator;
use crate::edit::Fix;
use crate::kernel::needs_own_copy;
use crate::message::{Proof, require};
use crate::omp::{Clause, ClauseKind, Leaf, Operator};
use crate::sema::{Node, Region};
use crate::syntax::Fragment;

pub struct Sharing<'s, 'a> {
    cx: &'s Generator<'s>,
    region: Region<'a>,
    /// It sees names as the construct's contents do.
    at: Node<'a>,
    pub copies: Copies<'s, 'a>,
    /// Each team's copies of the scalars that are reduced across teams.
    team_copies: Copies<'s, 'a>,
    pub host: HostCopies,
    pub directives: Directives,
    pub has_atomics: bool,
    /// Each thread ends by taking a lock.
    pub has_lock: bool,
    /// A scalar is reduced across teams, through replicas or else.
    pub has_replicated_scalar: bool,
    pub has_team_reduction: bool,
    merges_under_teams: bool,
    /// Where the threads of a loop can merge their results, with the variable that numbers each thread.
    replicas: Option<(Replicas<'a>, String)>,
    taken_from_teams: Vec<Fragment>,
}

impl<'s, 'a> Sharing<'s, 'a> {
    /// Deals with `firstprivate`, and maps results. `leaves` are the constructs that remain.
    pub fn new(cx: &'s Generator<'s>, region: Region<'a>, leaves: &[Leaf], prefix: &'s str) -> Proof<Self> {
        let (directive, at) = (region.directive(), region.node);
        let results: Vec<_> = ClauseKind::WITH_RESULT.into_iter().flat_map(|clause| directive.items(clause)).collect();
        let (mut host, mut copies) = (HostCopies::default(), Copies::new(cx, at, prefix));
        for name in directive.items(ClauseKind::Firstprivate) {
            let is_result = directive.lists(ClauseKind::Lastprivate, name.lower());
            if region.has(Leaf::Target) && !is_result {
                host.add(cx, region, &name, prefix)?;
            }
            if needs_own_copy(region, &name) {
                copies.copy_in(&name)?;
            }
        }
        let mut directives = Directives::new(region, leaves, host.is_empty());
        // A combined construct maps its results, which a `target` without those clauses would not.
        let unmapped = results
            .iter()
            .filter(|name| !directive.lists(ClauseKind::Map, name.base_name()))
            .unique_by(|name| name.compact())
            .join(", ");
        for clause in
            (!unmapped.is_empty()).then(|| format!("map(tofrom: {unmapped})")).into_iter().chain(host.map_clause())
        {
            directives.add(&[Leaf::Target], clause);
        }
        // The code that stands in for the clauses uses the originals.
        let is_scalar_reduction = |name: &Fragment| {
            directive.lists(ClauseKind::Reduction, name.lower())
                && at.variable(name).is_ok_and(|variable| variable.rank() == Ok(0))
        };
        let originals = results
            .into_iter()
            .chain(directive.items(ClauseKind::Firstprivate))
            .filter(|name| !is_scalar_reduction(name));
        let originals = originals.unique_by(Fragment::compact).join(", ");
        if directive.privatises_by_default() && !originals.is_empty() {
            directives.add(&[Leaf::Teams, Leaf::Parallel], format!("shared({originals})"));
        }
        Ok(Self {
            cx,
            region,
            at,
            copies,
            team_copies: Copies::new(cx, at, prefix),
            host,
            directives,
            has_atomics: false,
            has_lock: false,
            has_replicated_scalar: false,
            has_team_reduction: false,
            merges_under_teams: false,
            replicas: None,
            taken_from_teams: Vec::new(),
        })
    }

    /// Lets reductions end in replicas, if the construct allows it. `worker` will hold each thread's number.
    pub fn allow_replicas(&mut self, prefix: &str, worker: String) {
        let has_threads = self.directives.has(Leaf::Parallel);
        self.replicas = Replicas::new(self.cx, self.region, prefix).ok().filter(|_| has_threads).zip(Some(worker));
    }

    pub fn has_replicas(&self) -> bool {
        self.replicas.as_ref().is_some_and(|(replicas, _)| !replicas.is_empty())
    }

    /// Tells whether it could.
    fn reduce_into_replicas(&mut self, name: &Fragment, clause: &Clause) -> Proof<bool> {
        let Some((replicas, worker)) = self.replicas.as_mut().filter(|_| self.copies.can_reduce(name, clause)) else {
            return Ok(false);
        };
        let operator = Operator::of(clause)?;
        let Ok(buffer) = replicas.add(self.cx, name, &operator) else { return Ok(false) };
        self.copies.reduce_into(name, &operator, &|subscripts| Replicas::element(&buffer, worker, subscripts))?;
        Ok(true)
    }

    /// Declares private variables in the BLOCK where it can. Returns the others, which stay on a directive.
    pub fn privatise(&mut self, names: impl IntoIterator<Item = Fragment>) -> Proof<Vec<Fragment>> {
        let owner = [Leaf::Parallel, Leaf::Teams].into_iter().find(|&leaf| self.directives.has(leaf));
        let mut kept = Vec::new();
        for name in names.into_iter().unique_by(Fragment::compact) {
            let Err(why) = self.copies.private(&name) else { continue };
            if owner.is_none() {
                return Err(why);
            }
            let lifecycle = self.at.variable(&name).and_then(|variable| variable.lifecycle());
            if lifecycle.is_ok_and(|life| life.default_values && !life.allocatables && !life.finaliser) {
                self.copies.initialise_elements(&name)?;
            }
            kept.push(name);
        }
        if !kept.is_empty() {
            self.directives.add(owner.as_slice(), format!("private({})", kept.iter().join(", ")));
        }
        Ok(kept)
    }

    /// flang reduces a scalar properly among threads. On `teams` without a loop, that costs a dynamic stack, so
    /// each team adds its result with an atomic update. Arrays are merged by each thread in that way.
    pub fn reduce(&mut self, clause: &Clause, fix: &mut Fix) -> Proof<()> {
        let region = self.region;
        let operator = clause.qualifier().map(|operator| operator.to_string()).unwrap_or_default();
        require!(!clause.has_modifier(), "`{}` has a modifier", clause.text);
        let has_both = self.directives.has(Leaf::Parallel) && region.do_loop.is_some();
        for name in clause.items() {
            require!(name.base_name() == name.lower(), "the reduction is over `{name}`, which is a part of a variable");
            let variable = self.at.variable(name)?;
            let is_scalar = variable.rank()? == 0;
            if let Some(definition) = variable.derived_type()?.filter(|_| is_scalar) {
                self.copies.reduce_by(name, &self.at.declared_reduction(clause, definition)?)?;
                self.has_lock = true;
                continue;
            }
            let teams = region
                .and_wrappers()
                .find(|outer| outer.has(Leaf::Teams) && outer.directive.lists(ClauseKind::Reduction, name.lower()));
            let is_separate_loop = region.has(Leaf::Loop) && !region.has(Leaf::Parallel) && !region.has(Leaf::Teams);
            let crosses_teams = teams.is_some() || is_separate_loop;
            let is_reduced_inside =
                region.nested().any(|inner| inner.directive.lists(ClauseKind::Reduction, name.lower()));
            if (crosses_teams || !is_scalar) && !is_reduced_inside && self.reduce_into_replicas(name, clause)? {
                teams.into_iter().for_each(|teams| self.share_among_teams(teams, name, fix));
                self.has_replicated_scalar |= is_scalar;
                continue;
            }
            // Under `default`, flang takes the name in a nested `reduction` for one of the `teams`' own.
            let is_confused = teams.is_some_and(|teams| {
                teams.directive.privatises_by_default() || teams.has_clause(ClauseKind::Default) && is_reduced_inside
            });
            let mut reduced = name.to_string();
            let owners: &[Leaf] = if is_scalar
                && has_both
                && crosses_teams
                && !is_confused
                && self.team_copies.can_reduce(name, clause)
            {
                reduced = self.team_copies.subtotal(name, &Operator::of(clause)?)?;
                self.copies.rename(name, &reduced)?;
                self.has_team_reduction = true;
                teams.into_iter().for_each(|teams| self.share_among_teams(teams, name, fix));
                &[Leaf::Parallel]
            } else if is_scalar
                && teams.is_some()
                && !self.directives.has(Leaf::Parallel)
                && region.do_loop.is_some()
                && !is_confused
                && self.copies.can_reduce(name, clause)
            {
                self.copies.reduce(name, &Operator::of(clause)?)?;
                teams.into_iter().for_each(|teams| self.share_among_teams(teams, name, fix));
                (self.has_atomics, self.has_team_reduction, self.merges_under_teams) = (true, true, true);
                &[]
            } else if is_scalar
                && !is_separate_loop
                && (self.directives.has(Leaf::Teams) || self.directives.has(Leaf::Parallel))
            {
                self.has_team_reduction |= teams.is_some();
                &[Leaf::Teams, Leaf::Parallel]
            } else {
                self.copies.reduce(name, &Operator::of(clause)?)?;
                self.has_atomics = true;
                &[]
            };
            self.directives.add(owners, format!("reduction({operator}: {reduced})"));
        }
        Ok(())
    }

    /// Takes a variable out of the reduction of the `teams` construct, which may be a separate one.
    fn share_among_teams(&mut self, teams: Region, name: &Fragment, fix: &mut Fix) {
        let shared = teams.has_clause(ClauseKind::Default).then(|| format!("shared({name})"));
        if teams.at == self.region.at {
            return shared.into_iter().for_each(|clause| self.directives.add(&[Leaf::Teams], clause));
        }
        let is_unmapped = teams.has(Leaf::Target) && !teams.directive.lists(ClauseKind::Map, name.lower());
        fix.add_clause(
            teams.node,
            shared.into_iter().chain(is_unmapped.then(|| format!("map(tofrom: {name})"))).join(" "),
        );
        self.taken_from_teams.push(name.clone());
    }

    /// Completes the reductions across teams.
    pub fn finish(&mut self, fix: &mut Fix) {
        if let Some((replicas, _)) = self.replicas.as_ref().filter(|_| self.has_replicas()) {
            let (kernel, names) = (replicas.kernel(), replicas.names());
            fix.enclose(kernel.node, kernel.last_node(), &replicas.frame()).claim(kernel.ids());
            self.directives.make_synchronous();
            self.directives.add(&[Leaf::Target], format!("map(alloc: {names})"));
            if self.region.directive.privatises_by_default() {
                self.directives.add(&[Leaf::Teams, Leaf::Parallel], format!("shared({names})"));
            }
            for outer in self.region.and_wrappers().skip(1).take_while(|outer| outer.at >= kernel.at) {
                if outer.at == kernel.at {
                    make_synchronous(fix, kernel);
                    fix.add_clause(kernel.node, format!("map(alloc: {names})"));
                }
                if outer.has_clause(ClauseKind::Default) {
                    fix.add_clause(outer.node, format!("shared({names})"));
                }
            }
        }
        self.team_copies.merge_on_one_thread();
        if self.merges_under_teams {
            self.copies.merge_on_one_thread();
        }
        for teams in self
            .region
            .and_wrappers()
            .skip(1)
            .filter(|outer| outer.has(Leaf::Teams) && !self.taken_from_teams.is_empty())
        {
            remove_items(fix, teams, ClauseKind::Reduction, |item| {
                self.taken_from_teams.iter().any(|name| name.lower() == item.lower())
            });
        }
    }

    /// What replaces the directive and its `end` directive.
    pub fn frame(&self) -> Frame {
        let for_each_team = self.team_copies.frame(&Declarations::default(), "");
        let directives =
            Frame::new(self.directives.open(for_each_team.open()), self.directives.close(for_each_team.close()));
        self.host.frame().holding(directives)
    }
}
