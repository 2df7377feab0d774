//! Reductions and products. Each takes its elements in the order that flang's inline code does.

use indoc::formatdoc;

use super::operand::{Operand, common_shape};
use super::scalariser::Scalariser;
use crate::analysis::Bound;
use crate::message::{Proof, reason, require};
use crate::sema::{Attributes, Entity, ReducingCall, Type};
use crate::syntax::{Category, Expr};

/// Gives the lines for one element, from its text and its positions counted from 1.
type Update = dyn Fn(&str, &[Bound]) -> String;

/// The variables of one reduction, and the lines that update them.
struct Accumulator {
    step: Box<Update>,
    /// One for a value, and one for each reduced dimension for a location.
    results: Vec<String>,
    finish: Option<String>,
}

impl<'a> Scalariser<'a> {
    pub fn reduction(&mut self, expr: &'a Expr, reduction: ReducingCall<'a>) -> Proof<Operand<'a>> {
        let array = self.operand(reduction.array)?;
        reduction.mask.map(|mask| self.require_present(mask)).transpose()?;
        let mask = reduction.mask.map(|mask| self.operand(mask)).transpose()?;
        let sought = reduction.value.map(|value| self.operand(value)?.operand_at(self, &[])).transpose()?;
        let shape = common_shape([&array].into_iter().chain(&mask).map(|operand| &operand.shape))?;
        let dim = reduction.dim.map(|dim| self.dimension(dim, shape.len())).transpose()?;
        let reduced = dim.map_or(0..shape.len(), |dim| dim..dim + 1);
        let mut kept = shape.clone();
        let extents: Vec<_> = kept.drain(reduced.clone()).collect();
        let run = move |code: &mut Self, outer: &[Bound]| -> Proof<_> {
            let accumulator = code.accumulator(expr, reduction, sought.clone(), extents.len())?;
            code.for_each(&extents, |code, inner| {
                let positions = [&outer[..reduced.start], inner, &outer[reduced.start..]].concat();
                let step = |code: &mut Self| {
                    let element = array.operand_at(code, &positions)?;
                    let subscripts: Vec<_> = inner.iter().map(|position| position.clone() + 1).collect();
                    code.line((accumulator.step)(&element, &subscripts));
                    Ok(())
                };
                code.masked(mask.as_ref(), &positions, step)
            })?;
            code.lines.extend(accumulator.finish);
            Ok(accumulator.results)
        };
        if reduction.is_location() && dim.is_none() {
            let results = run(self, &[])?;
            return self.vector(&self.type_of(expr)?, results);
        }
        Ok(Operand::new(kept, move |code, positions| Ok(run(code, positions)?.swap_remove(0))))
    }

    pub fn is_optional_dummy(&self, expr: &Expr) -> bool {
        let is_optional = |entity: Entity| entity.has(Attributes::OPTIONAL);
        expr.name().is_some() && self.at.variable(&expr.text).is_ok_and(is_optional)
    }

    /// The value of a `dim` argument, from 0.
    pub fn dimension(&self, dim: &Expr, rank: usize) -> Proof<usize> {
        let value = if rank == 1 { Some(1) } else { self.at.integer(dim) };
        let number = value.and_then(|value| usize::try_from(value).ok()).filter(|number| (1..=rank).contains(number));
        Ok(number.ok_or_else(|| reason!("the dimension `{dim}` is not a constant"))? - 1)
    }

    fn accumulator(
        &mut self,
        expr: &Expr,
        of: ReducingCall,
        sought: Option<String>,
        rank: usize,
    ) -> Proof<Accumulator> {
        let result = self.type_of(expr)?;
        let (start, before, after) = match of.name {
            "sum" => ("0", "", " + "),
            "product" => ("1", "", "*"),
            "any" => (".false.", "", " .or. "),
            "all" => (".true.", "", " .and. "),
            "parity" => (".false.", "", " .neqv. "),
            "iall" => ("-1", "iand(", ", "),
            "iany" => ("0", "ior(", ", "),
            "iparity" => ("0", "ieor(", ", "),
            "count" => {
                let count = self.keep("r", &result, "0")?;
                return Ok(Accumulator::new(count.clone(), move |x, _| format!("if ({x}) {count} = {count} + 1")));
            }
            "norm2" => return self.norm(result),
            "maxval" | "minval" => return self.extreme(result, of.name == "maxval"),
            _ => return self.location(&result, of, sought, rank),
        };
        let total = self.keep("r", &result, start)?;
        let close = if before.is_empty() { "" } else { ")" };
        Ok(Accumulator::new(total.clone(), move |x, _| format!("{total} = {before}{total}{after}{x}{close}")))
    }

    /// Scaled by the largest element so far, as in flang's runtime, so that no square overflows or underflows.
    fn norm(&mut self, result: Type<'a>) -> Proof<Accumulator> {
        let wide = result.clone().join(Type::with_kind(Category::Real, 8));
        let (norm, x) = (self.variable("r", &result)?, self.variable("x", &wide)?);
        let (scale, sum) = (self.keep("scale", &wide, "0")?, self.keep("sum", &wide, "0")?);
        let finish = Some(format!("{norm} = {scale}*sqrt(1 + {sum})"));
        let step = move |element: &str, _: &[Bound]| {
            formatdoc! {"
                {x} = abs({element})
                if ({scale} == 0) then
                {scale} = {x}
                else if ({x} > {scale}) then
                {sum} = {sum}*({scale}/{x})**2 + ({scale}/{x})**2
                {scale} = {x}
                else
                {sum} = {sum} + ({x}/{scale})**2
                end if"}
        };
        Ok(Accumulator { finish, ..Accumulator::new(norm, step) })
    }

    /// A NaN is the result only if every element is one.
    fn extreme(&mut self, result: Type<'a>, is_maximum: bool) -> Proof<Accumulator> {
        let (best, x) = (self.variable("r", &result)?, self.variable("x", &result)?);
        let (sign, beats) = if is_maximum { ("-", ">") } else { ("", "<") };
        self.line(format!("{best} = {sign}huge({best})"));
        if result.category == Category::Integer {
            self.lines.extend(is_maximum.then(|| format!("{best} = {best} - 1")));
            return Ok(Accumulator::new(best.clone(), move |element, _| {
                format!("{x} = {element}\nif ({x} {beats} {best}) {best} = {x}")
            }));
        }
        let open = self.keep("open", &Type::new(Category::Logical), ".true.")?;
        Ok(Accumulator::new(best.clone(), move |element, _| {
            format!("{x} = {element}\nif ({open} .or. {x} {beats} {best}) {best} = {x}\n{open} = {best} /= {best}")
        }))
    }

    fn location(
        &mut self,
        result: &Type<'a>,
        of: ReducingCall,
        sought: Option<String>,
        rank: usize,
    ) -> Proof<Accumulator> {
        let is_back = match of.back.map(|back| back.text.lower()) {
            None | Some(".false.") => false,
            Some(".true.") => true,
            Some(back) => return Err(reason!("`back={back}` is not a literal")),
        };
        let element = self.type_of(of.array)?;
        let results: Vec<_> = (0..rank).map(|_| self.keep("r", result, "0")).collect::<Proof<_>>()?;
        let x = self.variable("x", &element)?;
        let none_yet = format!("{} == 0", results[0]);
        let (test, remember) = match sought {
            Some(sought) => {
                let equals = if element.category == Category::Logical { ".eqv." } else { "==" };
                let is_found = format!("{x} {equals} {sought}");
                (if is_back { is_found } else { format!("{none_yet} .and. ({is_found})") }, String::new())
            }
            None => {
                let best = self.keep("best", &element, "0")?;
                let beats =
                    format!("{}{}", if of.name == "maxloc" { ">" } else { "<" }, if is_back { "=" } else { "" });
                let replaces_nan = match (element.category, is_back) {
                    (Category::Integer, _) => String::new(),
                    (_, true) => format!(" .or. {best} /= {best}"),
                    (_, false) => format!(" .or. ({best} /= {best} .and. {x} == {x})"),
                };
                (format!("{none_yet} .or. {x} {beats} {best}{replaces_nan}"), format!("{best} = {x}\n"))
            }
        };
        let names = results.clone();
        let step = move |element: &str, subscripts: &[Bound]| {
            let found: String = names.iter().zip(subscripts).map(|(name, at)| format!("{name} = {at}\n")).collect();
            format!("{x} = {element}\nif ({test}) then\n{remember}{found}end if")
        };
        Ok(Accumulator { step: Box::new(step), results, finish: None })
    }

    /// `dot_product` or `matmul`.
    pub fn product(&mut self, expr: &'a Expr, [left, right]: [&'a Expr; 2], is_dot: bool) -> Proof<Operand<'a>> {
        let conjugates = is_dot && self.type_of(left)?.category == Category::Complex;
        let [left, right] =
            [left, right].map(|side| if is_dot { self.operand(side) } else { self.reused_operand(side) });
        let (left, right, result) = (left?, right?, self.type_of(expr)?);
        require!(!left.shape.is_empty() && !right.shape.is_empty(), "`{expr}` has a scalar argument");
        let rows = left.shape.len() - 1;
        let inner = common_shape([&left.shape[rows..].to_vec(), &right.shape[..1].to_vec()])?;
        let (zero, plus, times) =
            if result.category == Category::Logical { (".false.", ".or.", " .and. ") } else { ("0", "+", "*") };
        Ok(Operand::new([&left.shape[..rows], &right.shape[1..]].concat(), move |code, outer| {
            let total = code.keep("r", &result, zero)?;
            code.for_each(&inner, |code, inner| {
                let a = left.operand_at(code, &[&outer[..rows], inner].concat())?;
                let a = if conjugates { format!("conjg({a})") } else { a };
                let b = right.operand_at(code, &[inner, &outer[rows..]].concat())?;
                code.line(format!("{total} = {total} {plus} {a}{times}{b}"));
                Ok(())
            })?;
            Ok(total)
        }))
    }
}

impl Accumulator {
    fn new(result: String, step: impl Fn(&str, &[Bound]) -> String + 'static) -> Self {
        Self { step: Box::new(step), results: vec![result], finish: None }
    }
}
