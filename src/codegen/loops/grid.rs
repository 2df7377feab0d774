//! Chooses the numbers of teams and threads that the user has left open. The loops are right with any.

use super::forms::NARROWEST_TEAM;
use super::sharing::Sharing;
use super::space::Space;
use crate::codegen::code::{Declarations, Frame};
use crate::codegen::generator::Generator;
use crate::edit::Fix;
use crate::kernel::Nest;
use crate::message::Proof;
use crate::omp::{ClauseKind, Leaf};

/// The runtime's own grid follows the device, with four wavefronts for each SIMD. They all run at once if a thread needs
/// up to 512 bytes of registers. A larger kernel would leave a second, part-filled round, so it gets many small teams.
const LARGE_PRIVATE_BYTES: i64 = 512;
/// A body this long may need more too, and the start of each further team is little beside it.
const LARGE_OPERATIONS: usize = 500;
const TEAM_SIZE: u32 = 128;
/// Enough to fill the largest GPUs several times.
const MAX_TEAMS: u32 = 3200;
const TEAMS_THAT_COVER_A_DEVICE: u32 = 512;
/// Each thread of a reduction by hand ends with atomic updates of the same few addresses.
const MAX_TEAMS_WITH_ATOMICS: u32 = 256;
const MAX_TEAMS_WITH_LOCK: u32 = 32;

/// Tells whether the number of teams is certain to be small.
pub fn size_grid(cx: &Generator, nest: &Nest, space: &Space, sharing: &mut Sharing, fix: &mut Fix) -> Proof<bool> {
    let (region, p, workers) = (nest.region, &space.prefix, Nest::workers_of(nest.region)?);
    let is_given = |clause| region.and_wrappers().any(|outer| outer.directive.clause(clause).is_some());
    let teams = region.and_wrappers().find(|outer| outer.has(Leaf::Teams)).filter(|_| workers.teams);
    let target = teams.and_then(|teams| teams.and_wrappers().find(|outer| outer.has(Leaf::Target)));
    let is_left_open = !sharing.has_lock && nest.may_ask_for_ids();
    let (Some(teams), Some(target), false) = (teams, target, is_left_open) else { return Ok(false) };
    let chosen_size = cx.choice(region.node).team_size;
    let is_contended = sharing.has_lock || sharing.has_atomics;
    if workers.threads && chosen_size.is_none() && !is_contended && !is_large(nest) {
        return Ok(!is_given(ClauseKind::NumTeams));
    }
    let size = if workers.threads { chosen_size.unwrap_or(TEAM_SIZE) } else { 1 };
    let mut clauses = Vec::new();
    if workers.threads && !is_given(ClauseKind::ThreadLimit) && !is_given(ClauseKind::NumThreads) {
        clauses.push(format!("thread_limit({size})"));
    }
    let count = (!is_given(ClauseKind::NumTeams)).then(|| format!("{p}teams"));
    if let Some(count) = &count {
        let trips = space.trips();
        let most = match (sharing.has_lock, sharing.has_atomics) {
            (true, _) => MAX_TEAMS_WITH_LOCK,
            (_, true) => MAX_TEAMS_WITH_ATOMICS,
            _ => MAX_TEAMS,
        };
        // Few iterations get more teams than they fill, each of which then uses fewer threads.
        let (least, narrowest) = (most.min(TEAMS_THAT_COVER_A_DEVICE), size.min(NARROWEST_TEAM));
        let fit = |teams: u32, size: u32| {
            format!("if ({trips} < {}) {count} = 1 + ({trips} - 1)/{size}\n", u64::from(teams) * u64::from(size))
        };
        let mut choice = format!("{count} = {most}\n{}", fit(most, size));
        if cx.is_build() && narrowest < size {
            choice += &format!("if ({count} < {least}) {count} = {least}\n{}", fit(least, narrowest));
        }
        if size == 1 {
            choice += &format!("if ({count} < 1) {count} = 1");
        }
        let block = Frame::block(Declarations::default().variable("integer(4)", count).include(&space.declarations()))
            .first(space.set_up())
            .first(choice);
        fix.enclose(target.node, target.last_node(), &block).claim(target.ids());
        clauses.push(format!("num_teams({count})"));
    }
    if teams.at == region.at {
        clauses.into_iter().for_each(|clause| sharing.directives.add(&[Leaf::Teams], clause));
    } else {
        fix.add_clause(teams.node, clauses.join(" "));
    }
    Ok(count.is_some())
}

fn is_large(nest: &Nest) -> bool {
    nest.private_bytes() > LARGE_PRIVATE_BYTES || nest.operations() > LARGE_OPERATIONS
}
