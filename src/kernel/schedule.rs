//! Whether a loop's results can depend on which worker runs which iteration.

use super::nest::Nest;
use crate::analysis::first_unwritten_reads;
use crate::message::Proof;
use crate::omp::{ClauseKind, Leaf, Share};
use crate::sema::Node;

impl<'a> Nest<'a> {
    /// How `schedule` or `dist_schedule` shares the iterations, if it is static.
    pub fn static_share(&self, kind: ClauseKind) -> Option<Share> {
        self.region.directive.clause(kind)?.static_share()
    }

    /// The shares among teams and among threads, if the clauses fix an order that the program can tell
    /// from the cyclic one that flang always uses.
    pub fn demanded_schedule(&self) -> Proof<Option<(Share, Share)>> {
        let (among_teams, among_threads) =
            (self.static_share(ClauseKind::DistSchedule), self.static_share(ClauseKind::Schedule));
        let one = Share::Chunks("1".into());
        let is_cyclic = match (&among_teams, &among_threads) {
            (None, None) => true,
            (None, Some(share)) => *share == one,
            (Some(share), _) => *share == one && !Self::workers_of(self.region)?.threads,
        };
        let is_demanded = !is_cyclic && self.shows_its_schedule();
        Ok(is_demanded.then(|| (among_teams.unwrap_or(Share::Even), among_threads.unwrap_or(one))))
    }

    /// Whether the body asks for ids, or a private value passes between iterations or out of the loop.
    pub fn shows_its_schedule(&self) -> bool {
        let region = self.region;
        let owners = || region.and_ancestors();
        let listed = |clause: ClauseKind| owners().flat_map(move |outer| outer.directive.items(clause));
        let own: Vec<_> = listed(ClauseKind::Private)
            .chain(listed(ClauseKind::Firstprivate))
            .filter(|name| !self.is_index(name.lower()) && region.may_write(name.lower()))
            .collect();
        let carries = || first_unwritten_reads(region.node, self.body.clone(), &own).iter().any(Option::is_some);
        let starts_its_workers = region.has(Leaf::Parallel) && !region.has(Leaf::Distribute);
        let is_alone = starts_its_workers || region.and_wrappers().any(|outer| outer.has(Leaf::Target));
        let leaves_values = || {
            let writes_outer = |name: &crate::syntax::Fragment| {
                !region.directive.lists(ClauseKind::Private, name.lower())
                    && !region.directive.lists(ClauseKind::Firstprivate, name.lower())
            };
            own.iter().any(writes_outer) || self.writes_local_of_enclosing_block()
        };
        self.asks_for_ids().is_some() || carries() || (!is_alone && leaves_values())
    }

    /// Whether the body writes a variable that each worker declares for itself around the loop.
    fn writes_local_of_enclosing_block(&self) -> bool {
        let start = self.region.kernel_or_unit().id;
        self.statements().any(|node| {
            let written = node.effects().writes();
            written
                .filter_map(|access| node.variable(access.name).ok())
                .any(|variable| variable.is_local() && (start..self.region.at).contains(&variable.scope.id))
        })
    }

    /// Whether it asks, or calls a procedure that cannot be seen not to.
    pub fn may_ask_for_ids(&self) -> bool {
        self.region
            .node
            .first_reaching(self.body.clone(), |node| node.asks_for_ids() || node.has_unseen_effects())
            .is_some()
    }

    /// The first statement that asks, itself or in a procedure, which team or thread runs it or how many there are.
    pub fn asks_for_ids(&self) -> Option<Node<'a>> {
        self.region.node.first_reaching(self.body.clone(), Node::asks_for_ids)
    }
}
