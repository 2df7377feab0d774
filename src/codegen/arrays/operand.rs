//! Array expressions as a shape and a way to write any element.

use std::rc::Rc;

use super::scalariser::{Read, Scalariser, constant_size};
use super::section::subscripted;
use crate::analysis::{Bound, may_reach};
use crate::edit::spliced;
use crate::message::{Proof, reason, require};
use crate::sema::intrinsics::Intrinsic;
use crate::sema::{Attributes, Callee, Designator, Node, Type};
use crate::source::words::{is_word_byte, top_level};
use crate::syntax::{Expr, ExprKind};

type Element<'a> = dyn Fn(&mut Scalariser<'a>, &[Bound]) -> Proof<String> + 'a;

#[derive(Clone)]
pub struct Operand<'a> {
    /// Empty for a scalar. An extent may be negative where it stands for 0.
    pub shape: Vec<Bound>,
    element: Rc<Element<'a>>,
}

impl<'a> Operand<'a> {
    pub fn new(shape: Vec<Bound>, element: impl Fn(&mut Scalariser<'a>, &[Bound]) -> Proof<String> + 'a) -> Self {
        Self { shape, element: Rc::new(element) }
    }

    pub fn scalar(text: String) -> Self {
        Self::new(Vec::new(), move |_, _| Ok(text.clone()))
    }

    /// An array with lower bounds of 1 that the statement does not assign to.
    pub fn named(name: String, shape: Vec<Bound>) -> Self {
        Self::new(shape, move |_, positions| {
            Ok(subscripted(&name, &positions.iter().map(|position| position.clone() + 1).collect::<Vec<_>>()))
        })
    }

    /// The element at zero-based positions. The statements that it needs are added to the code.
    pub fn at(&self, code: &mut Scalariser<'a>, positions: &[Bound]) -> Proof<String> {
        (self.element)(code, positions)
    }

    /// The same, in brackets if it holds an operator.
    pub fn operand_at(&self, code: &mut Scalariser<'a>, positions: &[Bound]) -> Proof<String> {
        let text = self.at(code, positions)?;
        let is_primary = top_level(&text).all(|(_, byte)| is_word_byte(byte) || b"%()".contains(&byte));
        Ok(if is_primary { text } else { format!("({text})") })
    }
}

/// The shape that conforming operands share, with a constant for each extent that has one in any of them.
pub fn common_shape<'s>(shapes: impl IntoIterator<Item = &'s Vec<Bound>>) -> Proof<Vec<Bound>> {
    let better = |(one, other): (Bound, &Bound)| match (one.value(), other.value()) {
        (None, Some(_)) => Ok(other.clone()),
        (Some(a), Some(b)) if a.max(0) != b.max(0) => Err(reason!("the extents {a} and {b} do not conform")),
        _ => Ok(one),
    };
    let mut shapes = shapes.into_iter().filter(|shape| !shape.is_empty());
    let first = shapes.next().cloned().unwrap_or_default();
    shapes.try_fold(first, |common, shape| common.into_iter().zip(shape).map(better).collect())
}

impl<'a> Scalariser<'a> {
    /// Adds the statements that must run once, before any element is asked for.
    pub fn operand(&mut self, expr: &'a Expr) -> Proof<Operand<'a>> {
        match &expr.kind {
            ExprKind::Unary(..) | ExprKind::Binary(..) => {
                self.type_of(expr)?;
                let specifics = self.at.elemental_operation(expr).unwrap_or_default();
                self.calling(&specifics, expr, expr.children())
            }
            _ if self.at.is_scalar(expr)? => self.invariant(expr).map(Operand::scalar),
            ExprKind::Paren(inner) => self.elementwise(expr, vec![inner]),
            ExprKind::Array(..) => self.constructor_operand(expr),
            ExprKind::Apply(name, arguments) if let Some(callee) = self.at.callee(name, arguments) => match callee {
                Callee::Intrinsic(Intrinsic::Elemental) | Callee::Library(_) => self.elemental(expr, arguments, &[]),
                Callee::Procedures(ref candidates) if callee.is_elemental_procedure() => {
                    self.elemental(expr, arguments, candidates)
                }
                Callee::Procedures(candidates) => self.function_result(expr, &candidates),
                _ => self.transformation(expr, name.text.lower(), arguments),
            },
            _ => Ok(self.section(expr)?.operand()),
        }
    }

    /// For an operand whose elements are each used many times.
    pub fn reused_operand(&mut self, expr: &'a Expr) -> Proof<Operand<'a>> {
        let operand = self.operand(expr)?;
        let is_computed = self.at.effects_of(expr).calls.iter().any(|call| call.name.name() != Some("transpose"));
        match is_computed && !operand.shape.is_empty() && constant_size(&operand.shape).is_some_and(|size| size <= 64) {
            true => Ok(self.store(&self.type_of(expr)?, &operand)?.1),
            false => Ok(operand),
        }
    }

    fn elementwise(&mut self, expr: &'a Expr, parts: Vec<&'a Expr>) -> Proof<Operand<'a>> {
        let operands: Vec<_> = parts.iter().map(|part| self.operand(part)).collect::<Proof<_>>()?;
        let shape = common_shape(operands.iter().map(|operand| &operand.shape))?;
        Ok(Operand::new(shape, move |code, positions| {
            let elements =
                parts.iter().zip(&operands).map(|(part, each)| Ok((part.text.span(), each.at(code, positions)?)));
            Ok(spliced(&expr.text, elements.collect::<Proof<Vec<_>>>()?))
        }))
    }

    /// `candidates` is empty for an intrinsic.
    fn elemental(&mut self, expr: &'a Expr, arguments: &'a [Expr], candidates: &[Node<'a>]) -> Proof<Operand<'a>> {
        require!(!candidates.iter().any(|each| each.has_prefix("impure")), "`{expr}` calls an impure procedure");
        for (position, argument) in arguments.iter().enumerate() {
            let is_extra = position > 1 && expr.base().is_some_and(|name| matches!(name.lower(), "min" | "max"));
            if is_extra || is_optional(candidates, position, argument) {
                self.require_present(argument.value())?;
            }
        }
        self.calling(candidates, expr, arguments.iter().map(Expr::value).collect())
    }

    /// For an expression that may call one of these procedures for each element.
    fn calling(&mut self, candidates: &[Node<'a>], expr: &'a Expr, parts: Vec<&'a Expr>) -> Proof<Operand<'a>> {
        let call = self.elementwise(expr, parts)?;
        let reads_written = self.written.iter().any(|place| candidates.iter().any(|&each| may_reach(each, place)));
        Ok(Operand::new(call.shape.clone(), move |code, positions| {
            code.reads.extend(reads_written.then_some(Read::Anything));
            call.at(code, positions)
        }))
    }

    /// For an array that is given to an optional dummy.
    pub fn require_present(&self, argument: &Expr) -> Proof<()> {
        let attributes = Attributes::OPTIONAL | Attributes::POINTER | Attributes::ALLOCATABLE;
        let may_be_absent = |own: Designator| own.whole().is_some_and(|whole| whole.has(attributes));
        require!(!self.at.designator(argument).is_ok_and(may_be_absent), "`{argument}` may be absent");
        Ok(())
    }

    /// flang keeps the result on the stack, and an associate name needs neither its type nor its shape.
    fn function_result(&mut self, expr: &'a Expr, candidates: &[Node<'a>]) -> Proof<Operand<'a>> {
        let call = self.scalar(expr)?;
        let results: Vec<_> = candidates.iter().map(|function| function.result()).collect::<Proof<_>>()?;
        require!(!results.iter().any(|result| result.has(Attributes::POINTER)), "`{expr}` gives a pointer");
        let name = self.associate(&call);
        self.reads.push(Read::Anything);
        let dimensions = results[0].dimensions_at(self.at, &name, self.spelling).into_iter().enumerate();
        let shape = dimensions.map(|(number, (_, extent))| match extent.form.mentions(&name) || results.len() > 1 {
            true => Bound::term(format!("size({name}, {}, 8)", number + 1), None),
            false => extent,
        });
        Ok(Operand::named(name.clone(), shape.collect()))
    }

    /// Evaluates an array expression into a temporary, and gives its name.
    pub fn copy_of(&mut self, expr: &'a Expr) -> Proof<(String, Operand<'a>)> {
        if matches!(expr.kind, ExprKind::Array(..)) {
            return self.constructor(expr);
        }
        let operand = self.operand(expr)?;
        self.store(&self.type_of(expr)?, &operand)
    }

    /// Gives a designator for the whole of it, and its elements.
    pub fn temporary(&mut self, own: &Type<'a>, shape: &[Bound]) -> Proof<(String, Operand<'a>)> {
        if let Some(definition) = own.definition {
            self.at.require_intrinsic_assignment(definition)?;
            let lifecycle = definition.type_lifecycle()?;
            require!(
                !(lifecycle.default_values || lifecycle.allocatables || lifecycle.finaliser),
                "a temporary array of its type would itself need the runtime"
            );
        }
        let limit = self.limits.iter().find(|(extent, _)| matches!(shape, [only] if only.form == extent.form)).cloned();
        let reserved = limit.as_ref().map_or(shape, |(_, most)| std::slice::from_ref(most));
        let name = self.array(own, reserved, false)?;
        let whole = limit.map_or(name.clone(), |(extent, _)| format!("{name}(:{extent})"));
        Ok((whole, Operand::named(name, shape.to_vec())))
    }

    pub fn store(&mut self, own: &Type<'a>, operand: &Operand<'a>) -> Proof<(String, Operand<'a>)> {
        let temporary = self.temporary(own, &operand.shape)?;
        self.copy(&temporary.1, operand)?;
        Ok(temporary)
    }

    /// For a target that the value does not read.
    pub fn copy(&mut self, target: &Operand<'a>, value: &Operand<'a>) -> Proof<()> {
        self.copy_where(&common_shape([&target.shape, &value.shape])?, None, target, value)
    }

    pub fn copy_where(
        &mut self,
        shape: &[Bound],
        mask: Option<&Operand<'a>>,
        target: &Operand<'a>,
        value: &Operand<'a>,
    ) -> Proof<()> {
        self.for_each(shape, |code, positions| {
            code.masked(mask, positions, |code| {
                let (target, value) = (target.at(code, positions)?, value.at(code, positions)?);
                code.line(format!("{target} = {value}"));
                Ok(())
            })
        })
    }

    /// Adds lines that run only if an element of the mask is true.
    pub fn masked(
        &mut self,
        mask: Option<&Operand<'a>>,
        positions: &[Bound],
        body: impl FnOnce(&mut Self) -> Proof<()>,
    ) -> Proof<()> {
        match mask {
            Some(mask) => mask.at(self, positions).and_then(|mask| self.when(&mask, body)),
            None => body(self),
        }
    }
}

/// Whether any of the procedures takes an argument as an optional dummy.
pub fn is_optional(candidates: &[Node], position: usize, argument: &Expr) -> bool {
    candidates.iter().filter_map(|each| each.dummy_for(position, argument)).any(|dummy| dummy.has(Attributes::OPTIONAL))
}
