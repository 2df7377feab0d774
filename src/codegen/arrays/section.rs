//! Array variables and their sections, with subscripts that keep their values while the statement runs.

use std::rc::Rc;

use itertools::Itertools;

use super::operand::Operand;
use super::scalariser::{ElementLoop, Read, Scalariser};
use super::storage::MAX_TEMPORARY_ELEMENTS;
use crate::analysis::{Bound, Place};
use crate::message::{Proof, reason, require};
use crate::sema::Entity;
use crate::syntax::{Expr, ExprKind};

pub struct Section<'a> {
    /// The variable and its components, each with its name as spelled.
    parts: Vec<(Entity<'a>, String, Vec<Subscript<'a>>)>,
    substring: String,
    pub shape: Vec<Bound>,
}

enum Subscript<'a> {
    Fixed(Bound),
    Triplet { first: Bound, step: Bound },
    Vector(Operand<'a>),
}

impl<'a> Section<'a> {
    /// The text of the element at zero-based positions, and its place.
    pub fn element(&self, code: &mut Scalariser<'a>, positions: &[Bound]) -> Proof<(String, Place<'a>)> {
        let mut positions = positions.iter();
        let (mut texts, mut parts) = (Vec::new(), Vec::new());
        for (entity, name, subscripts) in &self.parts {
            let mut next = || positions.next().cloned().ok_or_else(|| reason!("the ranks in the statement differ"));
            let values = subscripts.iter().map(|subscript| match subscript {
                Subscript::Fixed(value) => Ok(value.clone()),
                Subscript::Triplet { first, step } => Ok(next()?.times(step) + first),
                Subscript::Vector(vector) => Ok(Bound::term(vector.operand_at(code, &[next()?])?, None)),
            });
            let values: Vec<_> = values.collect::<Proof<_>>()?;
            texts.push(subscripted(name, &values));
            parts.push((entity.clone(), values.into_iter().map(Some).collect()));
        }
        Ok((texts.join("%") + &self.substring, Place { parts }))
    }

    /// Loops over it, whose indices are its subscripts where those start at a constant.
    pub fn loops(&self, code: &mut Scalariser<'a>, shape: &[Bound]) -> Vec<ElementLoop> {
        let firsts = self.parts.iter().flat_map(|part| &part.2).filter_map(|subscript| match subscript {
            Subscript::Fixed(_) => None,
            Subscript::Triplet { first, step } if step.number() == Some(1) && first.value().is_some() => {
                Some(first.clone())
            }
            _ => Some(1.into()),
        });
        firsts.zip(shape).map(|(first, extent)| code.new_loop(first, extent)).collect()
    }

    pub fn has_vector_subscript(&self) -> bool {
        self.parts.iter().flat_map(|part| &part.2).any(|subscript| matches!(subscript, Subscript::Vector(_)))
    }

    /// Whether its first two elements cannot be neighbours in memory.
    pub fn is_strided(&self) -> bool {
        match self.parts[self.parts.len() - 1].2.first() {
            Some(Subscript::Triplet { step, .. }) => step.value().is_some_and(|step| step != 1),
            _ => true,
        }
    }

    pub fn entity(&self) -> &Entity<'a> {
        &self.parts[self.parts.len() - 1].0
    }

    /// The address of its first element, and for each dimension the bytes from there to the last in that dimension.
    pub fn addresses(&self, code: &mut Scalariser<'a>) -> Proof<(Bound, Vec<Bound>)> {
        let mut address = |far: Option<usize>| -> Proof<_> {
            let end =
                |(number, extent): (usize, &Bound)| if far == Some(number) { extent.clone() + -1 } else { 0.into() };
            let corner: Vec<_> = self.shape.iter().enumerate().map(end).collect();
            Ok(Bound::term(format!("loc({})", self.element(code, &corner)?.0), None))
        };
        let first = address(None)?;
        let spans = (0..self.shape.len()).map(|number| Ok(address(Some(number))? - &first)).collect::<Proof<_>>()?;
        Ok((first, spans))
    }

    pub fn operand(self: &Rc<Self>) -> Operand<'a> {
        let section = self.clone();
        Operand::new(self.shape.clone(), move |code, positions| {
            let (text, place) = section.element(code, positions)?;
            code.reads.push(Read::Element(place, section.clone()));
            Ok(text)
        })
    }
}

pub fn subscripted(name: &str, subscripts: &[Bound]) -> String {
    if subscripts.is_empty() { name.to_owned() } else { format!("{name}({})", subscripts.iter().join(", ")) }
}

impl<'a> Scalariser<'a> {
    pub fn section(&mut self, expr: &'a Expr) -> Proof<Rc<Section<'a>>> {
        let designator = self.at.designator(expr)?;
        let substring = designator.substring.map(|range| {
            require!(!self.reads_written(range), "the substring in `{expr}` depends on what is assigned");
            Ok(format!("({})", self.scalar(range)?))
        });
        let substring = substring.transpose()?.unwrap_or_default();
        let mut section = Section { parts: Vec::new(), substring, shape: Vec::new() };
        let (mut path, mut most) = (String::new(), None);
        for part in &designator.parts {
            let name = match &part.name.kind {
                ExprKind::Member(_, name) => name.to_string(),
                _ => part.name.to_string(),
            };
            let rank = part.entity.rank()?;
            require!(part.subscripts.is_none_or(|given| given.len() == rank), "`{expr}` has the wrong rank");
            let is_range = |subscript: &Expr| matches!(subscript.kind, ExprKind::Range(_));
            let dimensions = match part.subscripts.is_none_or(|given| given.iter().any(is_range)) {
                true => part.entity.dimensions_at(self.at, &format!("{path}{name}"), self.spelling),
                false => vec![Default::default(); rank],
            };
            let mut subscripts = Vec::new();
            for (number, dimension) in dimensions.into_iter().enumerate() {
                let size = dimension.1.clone();
                let (subscript, extent) = self.subscript(part.subscripts.map(|given| &given[number]), dimension)?;
                if matches!(subscript, Subscript::Triplet { .. }) {
                    most = size.value().is_some_and(|size| size <= MAX_TEMPORARY_ELEMENTS).then_some(size);
                }
                subscripts.push(subscript);
                section.shape.extend(extent);
            }
            // Only the part that has the rank is asked for its bounds, and those before it are scalars.
            let fixed =
                subscripts.iter().filter_map(|each| if let Subscript::Fixed(at) = each { Some(at) } else { None });
            path += &(subscripted(&name, &fixed.cloned().collect_vec()) + "%");
            section.parts.push((part.entity.clone(), name, subscripts));
        }
        if let ([extent], Some(most)) = (&section.shape[..], most)
            && extent.value().is_none()
        {
            self.limits.push((extent.clone(), most));
        }
        Ok(Rc::new(section))
    }

    /// With its extent, unless it is a scalar.
    fn subscript(
        &mut self,
        given: Option<&'a Expr>,
        dimension: (Bound, Bound),
    ) -> Proof<(Subscript<'a>, Option<Bound>)> {
        let (lower, size) = dimension;
        let parts = match given {
            None => [None; 3],
            Some(Expr { kind: ExprKind::Range(parts), .. }) => parts.each_ref().map(Option::as_deref),
            Some(scalar) if self.at.is_scalar(scalar)? => return Ok((Subscript::Fixed(self.bound(scalar)?), None)),
            Some(vector) => {
                let vector = if self.reads_written(vector) { self.copy_of(vector)?.1 } else { self.operand(vector)? };
                let extent = vector.shape[0].clone();
                return Ok((Subscript::Vector(vector), Some(extent)));
            }
        };
        let [first, last, step] = parts.map(|part| part.map(|part| self.bound(part)).transpose());
        let last = last?.unwrap_or_else(|| lower.clone() + &size + -1);
        let (first, step) = (first?.unwrap_or(lower), step?.unwrap_or(1.into()));
        let extent = trip_count(&first, last, &step);
        Ok((Subscript::Triplet { first, step }, Some(extent)))
    }
}

/// It is negative for some empty ranges.
pub fn trip_count(first: &Bound, last: Bound, step: &Bound) -> Bound {
    (last - first + step).over(step)
}
