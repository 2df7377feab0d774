//! Array assignments, in an order in which no element is overwritten before it is read.

use std::rc::Rc;

use itertools::Itertools;

use super::operand::{Operand, common_shape};
use super::scalariser::{ElementLoop, Read, Scalariser, constant_size, positions};
use super::section::Section;
use crate::analysis::{Bound, Dependence, Place, may_reallocate};
use crate::message::{Proof, require};
use crate::sema::{Attributes, Designator, Type};
use crate::source::words::mentions;
use crate::syntax::{Category, Expr, ExprKind};

/// A temporary of this many elements stays in registers, and costs less than a test at run time.
const SMALL: i64 = 32;

pub struct Assignment<'a> {
    pub target: Rc<Section<'a>>,
    pub own: Type<'a>,
    pub value: Operand<'a>,
    pub mask: Option<Operand<'a>>,
}

impl<'a> Assignment<'a> {
    fn shape(&self) -> Proof<Vec<Bound>> {
        common_shape(
            [&self.target.shape, &self.value.shape].into_iter().chain(self.mask.iter().map(|mask| &mask.shape)),
        )
    }

    /// Assigns one element, and gives its place.
    pub fn store(&self, code: &mut Scalariser<'a>, positions: &[Bound]) -> Proof<Place<'a>> {
        let mut place = Place { parts: Vec::new() };
        let store = |code: &mut Scalariser<'a>| {
            let (value, element) = (self.value.at(code, positions)?, self.target.element(code, positions)?);
            code.line(format!("{} = {value}", element.0));
            place = element.1;
            Ok(())
        };
        code.masked(self.mask.as_ref(), positions, store)?;
        Ok(place)
    }
}

impl<'a> Scalariser<'a> {
    /// For any target that is an array or allocatable.
    pub fn assignment(&mut self, target: &'a Expr, value: &'a Expr) -> Proof<()> {
        let designator = self.add_target(target)?;
        let is_allocatable = designator.whole().is_some_and(|whole| whole.has(Attributes::ALLOCATABLE));
        if is_allocatable && (designator.rank(self.at)? == 0 || !self.at.is_scalar(value)?) {
            return self.allocatable_assignment(target, &designator, value);
        }
        self.array_assignment(target, value)
    }

    /// Notes that the statement assigns to a variable, if its elements can be assigned one by one.
    pub fn add_target(&mut self, target: &'a Expr) -> Proof<Designator<'a, 'a>> {
        let (designator, own) = (self.at.designator(target)?, self.type_of(target)?);
        require!(own.category != Category::Polymorphic, "`{target}` is polymorphic");
        if let Some(definition) = own.definition {
            definition.require_plain_values()?;
            self.at.require_intrinsic_assignment(definition)?;
        }
        self.written.push(Place::new(self.at, &designator, self.spelling));
        Ok(designator)
    }

    /// Prepares the two sides, once the target has been added.
    pub fn sides(&mut self, target: &'a Expr, value: &'a Expr) -> Proof<Assignment<'a>> {
        self.require_conformance(target, value)?;
        Ok(Assignment {
            target: self.section(target)?,
            own: self.type_of(target)?,
            value: self.operand(value)?,
            mask: None,
        })
    }

    /// Sides that do not conform mean a defined assignment.
    fn require_conformance(&self, target: &Expr, value: &Expr) -> Proof<()> {
        let (rank, own) = (self.at.rank_of(value)?, self.type_of(target)?);
        let fits = |other: Type| (own.is_numeric() && other.is_numeric()) || own.category == other.category;
        let conforms = (rank == 0 || rank == self.at.rank_of(target)?) && self.type_of(value).ok().is_none_or(fits);
        require!(conforms, "a defined assignment may apply");
        Ok(())
    }

    fn array_assignment(&mut self, target: &'a Expr, value: &'a Expr) -> Proof<()> {
        if let ExprKind::Array(None, items) = &value.kind
            && !self.reads_written(value)
        {
            self.require_conformance(target, value)?;
            let mut direct = self.clone();
            if direct.section(target).and_then(|target| direct.construct_in(&target.operand(), items)).is_ok() {
                *self = direct;
                return Ok(());
            }
        }
        let assignment = self.sides(target, value)?;
        self.assign(&assignment)
    }

    fn allocatable_assignment(&mut self, target: &'a Expr, named: &Designator<'a, 'a>, value: &'a Expr) -> Proof<()> {
        let own = self.type_of(target)?;
        require!(own.category != Category::Character, "the length of `{target}` may change");
        self.require_conformance(target, value)?;
        let may_change = may_reallocate(self.at, named, value);
        let is_plain = |subscript: &Expr| {
            !self.reads_written(subscript) && Bound::new(self.at, subscript, self.spelling).is_some()
        };
        let is_repeatable = named.parts.iter().flat_map(|part| part.subscripts.unwrap_or_default()).all(is_plain);
        require!(!may_change || is_repeatable, "the subscripts of `{target}` cannot be evaluated twice");
        if named.rank(self.at)? == 0 {
            let value = self.scalar(value)?;
            self.lines.extend(may_change.then(|| format!("if (.not. allocated({target})) allocate ({target})")));
            let name = self.associate(target.text.spelled());
            self.line(format!("{name} = {value}"));
            return Ok(());
        }
        if !may_change {
            return self.array_assignment(target, value);
        }
        let whole =
            self.at.designator(value).ok().filter(|source| source.whole().is_some_and(|own| own.rank() != Ok(0)));
        let rank = named.rank(self.at)?;
        let lower =
            |dim| whole.as_ref().map_or(Ok(1.into()), |_| self.keep_integer(&format!("lbound({value}, {dim}, 8)")));
        let lowers: Vec<_> = (1..=rank).map(lower).collect::<Proof<_>>()?;
        let uses_old = self.reads_written(value) || mentions(value.text.lower(), named.last().entity.name.lower());
        let mut value = self.operand(value)?;
        if uses_old {
            let extents = value.shape.iter().map(|extent| match extent.value() {
                Some(_) => Ok(extent.clone()),
                None => self.keep_integer(&extent.to_string()),
            });
            value.shape = extents.collect::<Proof<_>>()?;
            value = self.store(&own, &value)?.1;
        }
        let sizes = value.shape.iter().enumerate();
        let differs =
            sizes.map(|(at, extent)| format!("size({target}, {}, 8) /= {}", at + 1, extent.count())).join(" .or. ");
        let bounds =
            lowers.iter().zip(&value.shape).map(|(low, extent)| format!("{low}:{}", low.clone() + extent + -1));
        self.line(format!("if (allocated({target})) then\nif ({differs}) deallocate ({target})\nend if"));
        self.line(format!("if (.not. allocated({target})) allocate ({target}({}))", bounds.format(", ")));
        let target = self.section(target)?.operand();
        self.copy(&target, &value)
    }

    pub fn assign(&mut self, assignment: &Assignment<'a>) -> Proof<()> {
        let (untouched, shape) = (self.clone(), assignment.shape()?);
        self.reads.clear();
        let loops = assignment.target.loops(self, &shape);
        let mut place = Place { parts: Vec::new() };
        let body = self.capture(|code| assignment.store(code, &positions(&loops)).map(|own| place = own))?;
        let (mut distances, mut aliases, mut is_tangled) = (vec![Vec::new(); loops.len()], Vec::new(), false);
        for read in &self.reads {
            match (self.dependence(&place, read, &loops), read) {
                (Dependence::Independent, _) => {}
                (Dependence::Distances(own), _) => distances.iter_mut().zip(own).for_each(|(all, own)| all.push(own)),
                (Dependence::Aliased, Read::Element(_, section)) => aliases.push(section.clone()),
                _ => is_tangled = true,
            }
        }
        let is_small = constant_size(&shape).is_some_and(|size| size <= SMALL);
        let orders: Option<Vec<_>> = distances.iter().map(|all| Order::of(all, !is_small)).collect();
        let can_compare = |section: &Rc<Section<'a>>| {
            let [one, other] =
                [section, &assignment.target].map(|own| (own.entity().category(), own.entity().derived_type()));
            one == other && !section.has_vector_subscript() && !assignment.target.has_vector_subscript()
        };
        match orders.filter(|_| !is_tangled) {
            Some(orders) if aliases.is_empty() => {
                self.ordered_nest(&loops, &orders, body);
                Ok(())
            }
            Some(orders) if !is_small && aliases.iter().all(can_compare) => {
                let apart = self.apart(&assignment.target, &aliases)?;
                self.line(format!("if ({apart}) then"));
                self.ordered_nest(&loops, &orders, body);
                self.line("else");
                // A size that is not a constant takes stack only when the arrays do overlap.
                self.scope(|code| {
                    let shape = shape.iter().map(|extent| code.keep_integer(&extent.to_string()));
                    shape.collect::<Proof<Vec<_>>>().and_then(|shape| code.through_temporary(assignment, &shape))
                })?;
                self.line("end if");
                Ok(())
            }
            _ => {
                *self = untouched;
                let is_stencil = !is_tangled && !is_small && aliases.is_empty() && assignment.mask.is_none();
                let reach = |all: &[Bound]| all.iter().try_fold(0, |reach, own| Some(reach.max(-own.number()?)));
                match &distances[..] {
                    [all] if is_stencil && let Some(delay @ 1..=8) = reach(all) => self.delayed(assignment, delay),
                    _ => self.through_temporary(assignment, &shape),
                }
            }
        }
    }

    fn ordered_nest(&mut self, loops: &[ElementLoop], orders: &[Order], body: Vec<String>) {
        let headers = loops.iter().zip(orders).map(|(each, order)| match order {
            Order::Forward => each.header(),
            Order::Backward => each.reversed_header(),
            Order::BySignOf(distance) => {
                let counter = self.new_loop(0.into(), &(each.last.clone() - &each.first + 1));
                let (index, done) = (&each.index, counter.position());
                let (forward, backward) = (each.first.clone() + &done, each.last.clone() - &done);
                format!("{}\n{index} = {forward}\nif ({distance} < 0) {index} = {backward}", counter.header())
            }
        });
        let headers = headers.collect();
        self.nest(headers, body);
    }

    /// A test that the target lies wholly before or after each of the others.
    fn apart(&mut self, target: &Section<'a>, others: &[Rc<Section<'a>>]) -> Proof<String> {
        let mut range = |section: &Section<'a>| {
            let (first, spans) = section.addresses(self)?;
            let reach = |sign: i64| {
                let spans = spans.iter().map(|span| span.times(&sign.into()).count());
                spans.fold(Bound::default(), |sum, span| sum + &span)
            };
            Ok([
                self.keep_integer(&(first.clone() - &reach(-1)).to_string())?,
                self.keep_integer(&(first + &reach(1)).to_string())?,
            ])
        };
        let [low, high] = range(target)?;
        let tests = others.iter().unique_by(|other| Rc::as_ptr(other)).map(|other| {
            range(other).map(|[other_low, other_high]| format!("({high} < {other_low} .or. {other_high} < {low})"))
        });
        Ok(tests.collect::<Proof<Vec<_>>>()?.join(" .and. "))
    }

    fn through_temporary(&mut self, assignment: &Assignment<'a>, shape: &[Bound]) -> Proof<()> {
        let mask = assignment.mask.clone().map(|mut mask| {
            mask.shape = shape.to_vec();
            self.store(&Type::new(Category::Logical), &mask)
        });
        let mask = mask.transpose()?.map(|(_, mask)| mask);
        let (_, temporary) = self.temporary(&assignment.own, shape)?;
        for (target, value) in [(&temporary, &assignment.value), (&assignment.target.operand(), &temporary)] {
            self.copy_where(shape, mask.as_ref(), target, value)?;
        }
        Ok(())
    }

    /// Holds each element's new value back until no later iteration reads the old one.
    fn delayed(&mut self, assignment: &Assignment<'a>, delay: i64) -> Proof<()> {
        let extent = assignment.shape()?.swap_remove(0);
        let queue: Vec<_> = (0..=delay).map(|_| self.variable("q", &assignment.own)).collect::<Proof<_>>()?;
        self.for_each(&[extent.clone() + delay], |code, positions| {
            code.when(&format!("{} <= {extent}", positions[0].clone() + 1), |code| {
                let value = assignment.value.at(code, positions)?;
                code.line(format!("{} = {value}", queue[0]));
                Ok(())
            })?;
            let element = assignment.target.element(code, &[positions[0].clone() + -delay])?.0;
            code.line(format!("if ({} > {delay}) {element} = {}", positions[0].clone() + 1, queue[queue.len() - 1]));
            code.lines.extend(queue.windows(2).rev().map(|pair| format!("{} = {}", pair[1], pair[0])));
            Ok(())
        })
    }
}

/// The way that a loop must run.
pub enum Order {
    Forward,
    Backward,
    /// Backward if this is negative.
    BySignOf(Bound),
}

impl Order {
    /// The order that suits all the distances of a loop's dependences.
    pub fn of(distances: &[Bound], may_test: bool) -> Option<Self> {
        let all = |holds: fn(i64) -> bool| distances.iter().all(|distance| distance.number().is_some_and(holds));
        let carried = distances.iter().filter(|distance| distance.number() != Some(0));
        match carried.dedup_by(|one, other| one.form == other.form).exactly_one() {
            _ if all(|distance| distance >= 0) => Some(Self::Forward),
            _ if all(|distance| distance <= 0) => Some(Self::Backward),
            only => only.ok().filter(|_| may_test).cloned().map(Self::BySignOf),
        }
    }
}
