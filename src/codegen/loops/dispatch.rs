//! Replaces a loop construct with explicit loops over team and thread numbers.
//!
//! This is the grid-stride form, and also the cure for each clause that flang gets wrong on a loop.

use std::ops::Range;

use itertools::Itertools;

use super::forms::{Form, Mapping};
use super::grid::size_grid;
use super::pressure::{fence, resets};
use super::sharing::Sharing;
use super::space::Space;
use crate::analysis::{first_unwritten_reads, is_passed_by_value};
use crate::codegen::code::Frame;
use crate::codegen::generator::Generator;
use crate::edit::Fix;
use crate::kernel::{Loop, Nest, Workers, parallel_condition};
use crate::message::{Proof, reason, require};
use crate::omp::{Clause, ClauseKind, DefaultSharing, Leaf, Share};
use crate::sema::Region;
use crate::source::words::names;
use crate::syntax::Fragment;

/// With less private data, LLVM may keep it in registers anyway, and two more launches would be a loss.
const BYTES_THAT_REPAY_REPLICAS: i64 = 384;

pub struct Dispatch<'d, 'a> {
    cx: &'d Generator<'d>,
    nest: &'d Nest<'a>,
    workers: Workers,
    space: Space,
    /// The loop is right as it is, so the rewrite must not make anything worse.
    pub is_optional: bool,
}

/// In what order the iterations must run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Any,
    /// These statements of the body run in the order of the iterations; the others, in parallel.
    InTurns(Range<usize>),
    /// Each iteration runs after the one before, on the thread that the schedule gives it to.
    OneByOne,
}

/// What `lastprivate` and `linear` add to the loop.
#[derive(Default)]
struct LastValues {
    exist: bool,
    /// Then every worker must have read the original before one writes it.
    are_also_copied_in: bool,
    /// The steps of the linear variables, what sets the steps, and what sets the variables in each iteration.
    steps: Vec<String>,
    set_steps: String,
    set_linear: String,
}

impl<'d, 'a> Dispatch<'d, 'a> {
    pub fn new(cx: &'d Generator<'d>, nest: &'d Nest<'a>) -> Proof<Self> {
        let region = nest.region;
        require!(
            region.and_wrappers().all(|outer| parallel_condition(outer).is_none()),
            "its `parallel` has an `if` clause"
        );
        // Under `distribute` the threads are free for a `parallel`, and `shared-local` minds what that writes.
        let has_threads = region.directive.innermost() != Leaf::Distribute;
        let inner = region.nested().find(|inner| {
            inner.has(Leaf::Transform) || (has_threads && (inner.has(Leaf::Parallel) || Nest::is_worksharing(*inner)))
        });
        if let Some(inner) = inner {
            return Err(reason!("the loop holds the `{}` at line {}", inner.directive.name, inner.node.line()));
        }
        for Loop { counter, .. } in nest.loops.iter().filter(|_| region.has(Leaf::Simd)) {
            let index = counter.index.text.lower();
            let is_mapped = |outer: Region| {
                outer.directive.lists(ClauseKind::Map, index) || outer.has_clause(ClauseKind::Defaultmap)
            };
            let is_lost = region.and_wrappers().any(|outer| outer.has(Leaf::Target) && !is_mapped(outer));
            require!(
                is_lost || region.directive.lists(ClauseKind::Private, index),
                "`simd` leaves a value in `{index}`, which may be used"
            );
        }
        Ok(Self {
            cx,
            nest,
            is_optional: false,
            workers: Nest::workers_of(region)?,
            space: Space::new(nest, &cx.prefix(region.ids()))?,
        })
    }

    /// Adds the rewrite to a fix, or gives the step that must come first.
    pub fn plan(&self, mut fix: Fix, order: &Order) -> Proof<Fix> {
        let (nest, region) = (self.nest, self.nest.region);
        let is_ordered =
            region.has_clause(ClauseKind::Ordered) && region.nested().any(|inner| inner.has(Leaf::Ordered));
        require!(!is_ordered || *order != Order::Any, "the loop is ordered, and the rule `ordered` is switched off");
        require!(
            !(self.is_optional && region.directive.privatises_by_default()),
            "flang may crash on new variables under its `default` clause"
        );
        let is_on_one_thread = self.needs_parallel_for_atomics();
        let has_parallel =
            region.has(Leaf::Parallel) || (self.workers.teams && self.workers.threads) || is_on_one_thread;
        let outer = [Leaf::Target, Leaf::Teams].into_iter().filter(|&leaf| region.has(leaf));
        let leaves: Vec<_> = outer.chain(has_parallel.then_some(Leaf::Parallel)).collect();
        let mut sharing = Sharing::new(self.cx, region, &leaves, &self.space.prefix)?;
        if is_on_one_thread {
            sharing.directives.add(&[Leaf::Parallel], "num_threads(1_4)".into());
        }
        let worker = format!("{}worker", self.space.prefix);
        sharing.allow_replicas(&self.space.prefix, worker.clone());
        let last_values = self.share(&mut sharing, &mut fix)?;
        sharing.finish(&mut fix);
        let is_slower = sharing.has_team_reduction
            || sharing.has_replicated_scalar && nest.private_bytes() <= BYTES_THAT_REPAY_REPLICAS;
        require!(
            !(self.is_optional && is_slower),
            "flang's own reduction across teams is faster, unless the loop has many private arrays"
        );
        let has_few_teams = size_grid(self.cx, nest, &self.space, &mut sharing, &mut fix)?;
        let mut form = self.form(order, &last_values, has_few_teams, &mut fix)?;
        if sharing.has_replicas() {
            form.declarations.variable("integer(8)", &worker);
            form.set_up += &format!("{worker} = {}\n", form.worker);
        }
        if let Some(preparation) = self.without_serial_construct()?.or(nest.preparation()?) {
            return Ok(preparation);
        }
        let barrier_if = |is_needed: bool| if is_needed && self.workers.threads { "!$omp barrier\n" } else { "" };
        let set_up = form.set_up + barrier_if(last_values.are_also_copied_in);
        let barrier =
            barrier_if(!has_parallel && !region.has_clause(ClauseKind::Nowait) && nest.own_parallel().is_none());
        let directives = Frame::default().last(barrier).holding(sharing.frame());
        nest.replace(&mut fix, &directives, &sharing.copies.frame(&form.declarations, &set_up), &form.loops);
        Ok(fix)
    }

    /// OpenMP allows no `atomic` directly in the `teams` that remains of a `distribute`, but one in a `parallel` there.
    fn needs_parallel_for_atomics(&self) -> bool {
        let region = self.nest.region;
        !self.workers.threads
            && (region.nested().any(|inner| inner.has(Leaf::Atomic)) || region.has_clause(ClauseKind::Reduction))
            && region
                .nested()
                .chain(region.called_regions())
                .all(|inner| matches!(inner.directive.leaves[..], [Leaf::Atomic | Leaf::DeclareTarget]))
            && !self.nest.may_ask_for_ids()
    }

    /// Few constructs may stand directly in the `teams` that remains of a `distribute`. `simd` and `loop` can go,
    /// since one thread runs them there.
    fn without_serial_construct(&self) -> Proof<Option<Fix>> {
        let region = self.nest.region;
        let is_misplaced = |inner: &Region| {
            let is_in_parallel = inner.and_ancestors().any(|outer| outer.at > region.at && outer.has(Leaf::Parallel));
            !self.workers.threads && !is_in_parallel && !inner.has(Leaf::Atomic)
        };
        let Some(inner) = region.nested().find(is_misplaced) else { return Ok(None) };
        let named = reason!("the `{}` at line {}", inner.directive.name, inner.node.line());
        let can_go =
            matches!(inner.directive.leaves[..], [Leaf::Simd | Leaf::Loop]) && !inner.has_clause(ClauseKind::Private);
        require!(can_go, "{} may not stand directly in `teams`", named);
        inner.shared_end()?;
        let mut fix = Fix::new(reason!("dropped {}", named));
        inner.directive_and_end().for_each(|directive| _ = fix.delete(directive));
        fix.claim(region.ids());
        Ok(Some(fix))
    }

    /// The data-sharing clauses, and the indices.
    fn share(&self, sharing: &mut Sharing<'_, 'a>, fix: &mut Fix) -> Proof<LastValues> {
        let (nest, directive) = (self.nest, self.nest.region.directive());
        let mut last_values = LastValues::default();
        for clause in &directive.clauses {
            match clause.kind {
                ClauseKind::Lastprivate | ClauseKind::Linear => self.copy_out(clause, sharing, &mut last_values)?,
                ClauseKind::Reduction => sharing.reduce(clause, fix)?,
                _ => {}
            }
        }
        require!(
            !(last_values.are_also_copied_in && self.workers.teams),
            "a variable is copied both in and out across teams"
        );
        let indices = nest.loops.iter().map(|Loop { counter, .. }| counter.index.text.clone());
        for kept in
            sharing.privatise(indices.chain(directive.items(ClauseKind::Private)).chain(self.unlisted_temporaries()))?
        {
            require!(!nest.bounds_mention(kept.lower()), "the loop's bounds use the private `{kept}`");
        }
        if directive.default_sharing() == Some(DefaultSharing::Private) {
            for (header, bound) in nest.bounds().filter(|(header, bound)| header.integer(bound).is_none()) {
                let is_shared = |name: &str| directive.lists(ClauseKind::Shared, name) || header.is_intrinsic(name);
                require!(names(bound.text.lower()).all(is_shared), "`default(private)` would hide the bound `{bound}`");
            }
        }
        Ok(last_values)
    }

    /// Scalars that are missing from `private`. That is a race, but under flang each thread happens to have
    /// its own copy of what the kernel gets by value, so programs that rely on it exist.
    fn unlisted_temporaries(&self) -> Vec<Fragment> {
        let region = self.nest.region;
        let Some(target) = region.and_wrappers().find(|outer| outer.has(Leaf::Target)) else { return Vec::new() };
        let is_own =
            |name: &Fragment| region.node.variable(name).is_ok_and(|variable| is_passed_by_value(target, &variable));
        let names: Vec<_> = region
            .shared_scalar_writes()
            .into_iter()
            .map(|(_, name)| name.clone())
            .unique_by(Fragment::compact)
            .filter(is_own)
            .collect();
        let reads = first_unwritten_reads(region.node, self.nest.body.clone(), &names);
        names
            .into_iter()
            .zip(reads)
            .filter(|(name, read)| read.is_none() && !self.nest.bounds_mention(name.lower()))
            .map(|(name, _)| name)
            .collect()
    }

    fn copy_out(&self, clause: &Clause, sharing: &mut Sharing, last_values: &mut LastValues) -> Proof<()> {
        let (p, is_linear) = (&self.space.prefix, clause.kind == ClauseKind::Linear);
        let is_last = format!("{p}is_last");
        require!(!clause.has_modifier(), "`{}` has a modifier", clause.text);
        last_values.exist = true;
        for name in clause.items() {
            if let Some(axis) = self.space.axes.iter().find(|axis| axis.index.eq_ignore_ascii_case(name.lower())) {
                sharing.copies.set_after(name, &axis.value(&axis.count), &is_last);
                continue;
            }
            if is_linear {
                let step = clause.qualifier();
                let (holder, by) = (sharing.copies.holder(name)?, format!("{p}linear{}", last_values.steps.len() + 1));
                sharing.copies.copy_in(name)?;
                last_values.set_steps += &format!("{by} = {}\n", step.as_ref().map_or("1", Fragment::spelled));
                last_values.set_linear += &format!("{name} = {holder} + {p}it*{by}\n");
                last_values.steps.push(by);
            }
            last_values.are_also_copied_in |=
                is_linear || self.nest.region.directive.lists(ClauseKind::Firstprivate, name.lower());
            sharing.copies.copy_out(name, &is_last)?;
        }
        Ok(())
    }

    /// The loops around the body.
    fn form(&self, order: &Order, last_values: &LastValues, has_few_teams: bool, fix: &mut Fix) -> Proof<Form> {
        let (nest, p) = (self.nest, &self.space.prefix);
        let mapping = Mapping {
            at: nest.innermost(),
            space: &self.space,
            workers: self.workers,
            avoids_omp_lib: self.cx.is_build(),
            may_narrow_teams: self.cx.is_build() && has_few_teams && *order == Order::Any,
        };
        let is_grid_small = has_few_teams || !self.workers.teams || self.user_asks_for_few_teams();
        let may_carry = self.cx.is_build() && is_grid_small && !last_values.exist;
        let (mut form, turn) = match (order, nest.demanded_schedule()?, self.carried_index_types()) {
            (Order::InTurns(ordered), ..) => {
                let (form, around) = mapping.rounds();
                (form, Some((ordered, around)))
            }
            (Order::OneByOne, ..) => {
                (mapping.one_by_one(&nest.static_share(ClauseKind::Schedule).unwrap_or(Share::Even)), None)
            }
            (_, Some((among_teams, among_threads)), _) => (mapping.scheduled(&among_teams, &among_threads), None),
            (_, None, Some(types)) if may_carry => (mapping.carried(&types), None),
            _ => (mapping.cyclic(), None),
        };
        if last_values.exist {
            form.declarations.variable("logical", format!("{p}is_last")).variables("integer(8)", &last_values.steps);
            form.set_up += &format!("{p}is_last = .false.\n{}", last_values.set_steps);
            let set_is_last = format!("{p}is_last = {} == {} - 1", mapping.number(), self.space.trips());
            form.loops = form.loops.first(set_is_last).first(&last_values.set_linear);
        }
        form.loops = form.loops.first(self.hints());
        let Some((ordered, [before_turn, after_turn])) = turn else {
            return Ok(Form { loops: form.loops.holding(nest.enclose(self.cx, fix, nest.body.clone(), "")?), ..form });
        };
        let goes_on = format!("{p}goes_on = .true.");
        let first = nest.enclose(self.cx, fix, nest.body.start..ordered.start, &goes_on)?;
        let second = nest.enclose(self.cx, fix, ordered.clone(), &goes_on)?;
        let third = nest.enclose(self.cx, fix, ordered.end..nest.body.end, "")?;
        fix.before(
            nest.innermost().at(ordered.start),
            format!("{}{before_turn}{p}goes_on = .false.\n{}", first.close(), second.open()),
        );
        fix.after(nest.innermost().at(ordered.end - 1), format!("{}{after_turn}{}", second.close(), third.open()));
        Ok(Form { loops: form.loops.first(first.open()).last(third.close()), ..form })
    }

    /// The type of each index, if all the loops have steps of 1 and indices of 32 or 64 bits.
    fn carried_index_types(&self) -> Option<Vec<&'static str>> {
        let types = self.nest.loops.iter().zip(&self.space.axes).map(|(Loop { header, counter }, axis)| {
            let index = header.variable(&counter.index.text).ok().filter(|_| axis.step.is_none())?;
            match index.kind() {
                Some(4) => Some("integer(4)"),
                Some(8) => Some("integer(8)"),
                _ => index.type_spec().is_ok_and(|(_, spec)| spec.text.lower() == "integer").then_some("integer"),
            }
        });
        types.collect()
    }

    fn user_asks_for_few_teams(&self) -> bool {
        self.nest.region.and_ancestors().flat_map(|outer| outer.directive().clause(ClauseKind::NumTeams)).all(
            |clause| {
                clause
                    .expr()
                    .and_then(|count| self.nest.region.node.integer(count))
                    .is_some_and(|count| count < 1 << 20)
            },
        )
    }

    fn hints(&self) -> String {
        let innermost_index = &self.space.axes[self.space.axes.len() - 1].index;
        if self.cx.is_build() {
            fence(self.nest, innermost_index) + &resets(self.nest, self.workers)
        } else {
            String::new()
        }
    }
}
