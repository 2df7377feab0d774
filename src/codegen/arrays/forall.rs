//! FORALL statements and constructs, as DO loops around the statements that they hold.

use itertools::Itertools;

use super::assign::Order;
use super::range::IndexRange;
use super::scalariser::Scalariser;
use crate::analysis::{Bound, Dependence, Mode, Place, call_may_reach, has_implied_do, may_read};
use crate::message::{Proof, reason, require};
use crate::sema::Type;
use crate::syntax::{Category, Concurrent, Expr, Fragment, Head, Stmt};

impl<'a> Scalariser<'a> {
    pub fn forall(&mut self, header: &'a Concurrent, action: Option<(&'a Stmt, &'a Fragment)>) -> Proof<()> {
        let inner = self.at.children().filter(|child| !matches!(child.head(), Head::End(_)));
        let body: Vec<_> = action.into_iter().chain(inner.map(|child| (child.syntax(), child.text()))).collect();
        let assignments = body.iter().map(|&(statement, text)| match statement {
            Stmt::Assignment { target, value } => Ok((target, value, text)),
            _ => Err(reason!("the FORALL holds `{text}`, which is not an assignment")),
        });
        let assignments: Vec<_> = assignments.collect::<Proof<_>>()?;
        assignments.iter().try_for_each(|(target, ..)| self.add_target(target).map(drop))?;
        // Subscripts that hold the indices say nothing about what the header reads.
        self.written = self.written.iter().map(Place::without_subscripts).collect();
        let ranges: Vec<_> = header.counters.iter().map(|counter| self.range(counter)).collect::<Proof<_>>()?;
        header.counters.iter().try_for_each(|counter| self.declare_index(counter))?;
        let mut mask = header.mask.as_ref().map(Expr::to_string);
        let mut unsettled = header.mask.as_ref().filter(|mask| self.reads_written(mask));
        if let Some(test) = unsettled.take_if(|_| assignments.len() > 1) {
            mask = Some(self.kept_for_each(&ranges, None, &Type::new(Category::Logical), test)?);
        }
        for (target, value, text) in assignments {
            let reads = [target, value].into_iter().chain(unsettled);
            if let Some(orders) = self.orders(&ranges, target, reads)? {
                self.run(&ranges, &orders, mask.as_deref(), text.to_string());
                continue;
            }
            let place = Place::new(self.at, &self.at.designator(target)?, self.spelling);
            let subscripts =
                self.at.effects_of(target).accesses.into_iter().filter(|own| !std::ptr::eq(own.designator, target));
            let is_steady =
                !subscripts.into_iter().any(|own| may_read(self.at, own.designator, &place.without_subscripts()));
            require!(is_steady, "the subscripts of `{target}` depend on what is assigned");
            require!(self.at.is_scalar(target)?, "`{target}` is an array that other iterations read");
            if let Some(test) = unsettled {
                mask = Some(self.kept_for_each(&ranges, None, &Type::new(Category::Logical), test)?);
            }
            let kept = self.kept_for_each(&ranges, mask.as_deref(), &self.type_of(target)?, value)?;
            self.run(&ranges, &[], mask.as_deref(), format!("{target} = {kept}"));
        }
        Ok(())
    }

    /// How the loops can run without a temporary.
    fn orders(
        &self,
        ranges: &[IndexRange],
        target: &Expr,
        reads: impl Iterator<Item = &'a Expr>,
    ) -> Proof<Option<Vec<Order>>> {
        let indices: Vec<_> = ranges.iter().map(|range| range.index.clone()).collect();
        let written = self.at.designator(target)?;
        let (mut write, is_substring) = (Place::new(self.at, &written, self.spelling), written.substring.is_some());
        // Under a mask, several iterations may name the same element through a vector.
        for subscript in write.parts.iter_mut().flat_map(|part| &mut part.1) {
            subscript.take_if(|own| indices.iter().any(|index| own.form.factor(index).is_none()));
        }
        let mut distances = vec![Vec::new(); ranges.len()];
        for read in reads {
            let effects = self.at.effects_of(read);
            let has_own_indices = has_implied_do(read) && may_read(self.at, read, &write.without_subscripts());
            if has_own_indices || effects.calls.iter().any(|call| call_may_reach(self.at, call, &write)) {
                return Ok(None);
            }
            for access in
                effects.accesses.iter().filter(|own| own.mode != Mode::Inquire && !std::ptr::eq(own.designator, target))
            {
                let place = Place::new(self.at, &self.at.designator(access.designator)?, self.spelling);
                match write.dependence(&place, &indices, &[]) {
                    Dependence::Independent => {}
                    // A place does not tell one substring from another.
                    _ if is_substring => return Ok(None),
                    Dependence::Distances(own) => distances.iter_mut().zip(own).for_each(|(all, own)| all.push(own)),
                    _ => return Ok(None),
                }
            }
        }
        let order = |(all, range): (&Vec<Bound>, &IndexRange)| {
            let is_free = range.step.number() == Some(1) || all.iter().all(|distance| distance.number() == Some(0));
            Order::of(all, false).filter(|_| is_free)
        };
        Ok(distances.iter().zip(ranges).map(order).collect())
    }

    /// Loops for which no order is given run forward.
    fn run(&mut self, ranges: &[IndexRange], orders: &[Order], mask: Option<&str>, statement: String) {
        let orders = orders.iter().chain(std::iter::repeat(&Order::Forward));
        let guard = mask.map(|mask| format!("if ({mask}) ")).unwrap_or_default();
        self.nest(
            ranges.iter().zip(orders).map(|(range, order)| range.header(order)).collect(),
            vec![guard + &statement],
        );
    }

    /// Stores a scalar for every iteration, and gives the element that belongs to the current one.
    fn kept_for_each(
        &mut self,
        ranges: &[IndexRange],
        mask: Option<&str>,
        own: &Type<'a>,
        value: &Expr,
    ) -> Proof<String> {
        let (_, kept) = self.temporary(own, &ranges.iter().map(IndexRange::extent).collect_vec())?;
        let element = kept.at(self, &ranges.iter().map(IndexRange::position).collect_vec())?;
        self.run(ranges, &[], mask, format!("{element} = {value}"));
        Ok(element)
    }
}
