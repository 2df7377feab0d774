//! Array constructors, as assignments to their elements.

use itertools::Itertools;

use super::assign::Order;
use super::operand::{Operand, common_shape};
use super::range::IndexRange;
use super::scalariser::Scalariser;
use super::transform::offset;
use crate::analysis::{Bound, single_loop};
use crate::codegen::code::Frame;
use crate::message::{Proof, reason, require};
use crate::sema::Type;
use crate::source::words::mentions;
use crate::syntax::{Counter, Expr, ExprKind};

impl<'a> Scalariser<'a> {
    /// Builds an array constructor in a temporary, and gives its name.
    pub fn constructor(&mut self, expr: &'a Expr) -> Proof<(String, Operand<'a>)> {
        if let ExprKind::Array(None, items) = &expr.kind {
            self.require_one_type(items)?;
        }
        let items: Vec<_> = expr.children().into_iter().map(|item| self.item(item)).collect::<Proof<_>>()?;
        let temporary = self.temporary(&self.type_of(expr)?, &[length(&items)])?;
        self.fill(&temporary.1, &items, 0.into())?;
        Ok(temporary)
    }

    /// A single implied DO over a scalar needs no temporary: each element is computed where it is used.
    pub fn constructor_operand(&mut self, expr: &'a Expr) -> Proof<Operand<'a>> {
        let Some((sequence, value)) = single_loop(self.at, expr).filter(|_| !self.reads_written(expr)) else {
            return Ok(self.constructor(expr)?.1);
        };
        let (own, item) = (self.type_of(expr)?, self.item(sequence)?);
        let shape = vec![length(std::slice::from_ref(&item))];
        let Item::Loop(implied) = item else { return Err(reason!("`{expr}` is not a loop")) };
        let ImpliedDo { counter, range: IndexRange { first, step, .. }, .. } = *implied;
        Ok(Operand::new(shape, move |code, positions| {
            let index = code.keep_integer(&(positions[0].times(&step) + &first).to_string())?;
            code.scope(|code| {
                code.declare_index(counter)?;
                code.line(format!("{} = {index}", counter.index));
                let value = code.scalar(value)?;
                code.keep("x", &own, &value)
            })
        }))
    }

    /// Builds an array constructor in an array that it does not read.
    pub fn construct_in(&mut self, target: &Operand<'a>, items: &'a [Expr]) -> Proof<()> {
        self.require_one_type(items)?;
        let items: Vec<_> = items.iter().map(|item| self.item(item)).collect::<Proof<_>>()?;
        common_shape([&target.shape, &vec![length(&items)]])?;
        self.fill(target, &items, 0.into())
    }

    /// Assignments would convert items that flang rejects.
    fn require_one_type(&self, items: &[Expr]) -> Proof<()> {
        let types: Vec<_> = items.iter().filter_map(|item| self.at.type_of(item).ok()).collect();
        let are_alike = types.iter().map(|own| own.category).all_equal()
            && types.iter().filter_map(|own| own.kind_value).all_equal();
        require!(are_alike, "the constructor's items differ in type");
        Ok(())
    }

    /// A temporary array of scalars.
    pub fn vector(&mut self, own: &Type<'a>, items: Vec<String>) -> Proof<Operand<'a>> {
        let items: Vec<_> = items.into_iter().map(|item| Item::Value(Operand::scalar(item))).collect();
        let (_, temporary) = self.temporary(own, &[length(&items)])?;
        self.fill(&temporary, &items, 0.into())?;
        Ok(temporary)
    }

    fn item(&mut self, item: &'a Expr) -> Proof<Item<'a>> {
        let ExprKind::ImpliedDo(items, counter) = &item.kind else {
            return Ok(if self.at.is_scalar(item)? { Item::Scalar(item) } else { Item::Value(self.operand(item)?) });
        };
        let index = counter.index.text.lower();
        let is_own = |bound: &Expr| mentions(bound.text.lower(), index);
        require!(!counter.bounds().any(is_own), "the bounds of `{index}` use another variable of that name");
        let range = self.range(counter)?;
        let mut trial = self.clone();
        let each = length(&items.iter().map(|item| trial.item(item)).collect::<Proof<Vec<_>>>()?);
        let is_uniform =
            each.value().is_some() || (!each.form.mentions(index) && trial.lines.len() == self.lines.len());
        require!(is_uniform, "the iterations of `{item}` may give different numbers of items");
        Ok(Item::Loop(Box::new(ImpliedDo { items, counter, range, each })))
    }

    fn fill(&mut self, target: &Operand<'a>, items: &[Item<'a>], mut done: Bound) -> Proof<()> {
        for item in items {
            match item {
                Item::Scalar(value) => {
                    let (value, element) = (self.scalar(value)?, target.at(self, std::slice::from_ref(&done))?);
                    self.line(format!("{element} = {value}"));
                }
                Item::Value(value) => {
                    let (target, shape, start) = (target.clone(), value.shape.clone(), done.clone());
                    let part = Operand::new(shape.clone(), move |code, positions| {
                        target.at(code, &[offset(&shape, positions) + &start])
                    });
                    self.copy(&part, value)?;
                }
                Item::Loop(implied) => self.scope(|code| {
                    let ImpliedDo { items, counter, range, each } = &**implied;
                    let index = counter.index.text.lower();
                    let element = target.at(&mut code.clone(), std::slice::from_ref(&done))?.to_ascii_lowercase();
                    require!(!mentions(&element, index), "the implied DO hides the `{index}` in `{element}`");
                    code.declare_index(counter)?;
                    code.open(Frame::repeat(range.header(&Order::Forward)));
                    let items: Vec<_> = items.iter().map(|item| code.item(item)).collect::<Proof<_>>()?;
                    code.fill(target, &items, range.position().times(each) + &done)
                })?,
            }
            done = done + &length(std::slice::from_ref(item));
        }
        Ok(())
    }
}

enum Item<'a> {
    Scalar(&'a Expr),
    Value(Operand<'a>),
    Loop(Box<ImpliedDo<'a>>),
}

struct ImpliedDo<'a> {
    items: &'a [Expr],
    counter: &'a Counter,
    range: IndexRange,
    /// The number of elements that one iteration gives.
    each: Bound,
}

fn length(items: &[Item]) -> Bound {
    let lengths = items.iter().map(|item| match item {
        Item::Scalar(_) => 1.into(),
        Item::Value(value) => value.shape.iter().fold(Bound::from(1), |size, extent| size.times(&extent.count())),
        Item::Loop(implied) => implied.range.extent().count().times(&implied.each),
    });
    lengths.fold(Bound::default(), |sum, length| sum + &length)
}
