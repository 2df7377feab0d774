//! Array arguments that flang would copy to the heap: expressions, and sections for a dummy that must be contiguous.

use std::ops::Range;
use std::rc::Rc;

use indoc::formatdoc;
use itertools::Itertools;

use super::code::{Code, constant_size};
use super::operand::{Operand, is_optional};
use super::section::Section;
use crate::edit::spliced;
use crate::omp::Leaf;
use crate::sema::{Attributes, Bound, Callee, Entity, Lookup, Node, Place, Proof, Spelling, Type, reason, require};
use crate::syntax::{Category, Expr, ExprKind, Stmt};

/// Why an argument cannot be passed where it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Copy {
    Expression,
    Section,
}

/// `None` if flang passes the argument in place, or if that is not known.
pub fn copy_for(at: Node, callee: &Callee, name: &Expr, position: usize, argument: &Expr) -> Option<Copy> {
    let value = argument.value();
    if at.rank_of(value).ok()? == 0 {
        return None;
    }
    let Ok(designator) = at.designator(value) else {
        let is_function_result = match &value.kind {
            ExprKind::Apply(inner, arguments) => matches!(
                at.callee(inner, arguments),
                Some(Callee::Procedures(all)) if !all.iter().any(|each| each.has_prefix("elemental"))
            ),
            _ => false,
        };
        return (!is_function_result).then_some(Copy::Expression);
    };
    let expects_contiguous = || match callee {
        Callee::Procedures(candidates) => candidates.iter().all(|each| {
            each.dummy_for(position, argument)
                .is_some_and(|dummy| dummy.expects_contiguous() && !dummy.has(Attributes::POINTER))
        }),
        _ => name.name().is_some_and(|word| {
            at.lookup(word) == Lookup::Undeclared || at.implicit_function(name).is_ok() || is_external(at, word)
        }),
    };
    match designator.has_vector_subscript(at) {
        true => Some(Copy::Expression),
        false => (!designator.is_simply_contiguous(at) && expects_contiguous()).then_some(Copy::Section),
    }
}

fn is_external(at: Node, name: &str) -> bool {
    matches!(at.lookup(name), Lookup::Found(entity) if entity.has(Attributes::EXTERNAL) && entity.symbol.type_spec.is_none())
}

/// Replacements for the parts of a call, and the lines that must follow it.
pub type Passed = (Vec<(Range<usize>, String)>, Vec<String>);

impl<'a> Code<'a> {
    pub fn function_reference(
        &mut self,
        expr: &'a Expr,
        name: &'a Expr,
        arguments: &'a [Expr],
        callee: &Callee<'a>,
    ) -> Proof<String> {
        let (replacements, copies_out) = self.arguments(name, arguments, callee)?;
        let text = spliced(&expr.text, replacements);
        if copies_out.is_empty() {
            return Ok(text);
        }
        require!(self.at.is_scalar(expr)?, "`{expr}` gives an array and may change its argument");
        let result = self.keep("s", &self.type_of(expr)?, &text)?;
        self.lines.extend(copies_out);
        Ok(result)
    }

    pub fn arguments(&mut self, name: &'a Expr, arguments: &'a [Expr], callee: &Callee<'a>) -> Proof<Passed> {
        let candidates = if let Callee::Procedures(candidates) = callee { &candidates[..] } else { &[] };
        let (mut replacements, mut copies_out) = (Vec::new(), Vec::new());
        for (position, argument) in arguments.iter().enumerate() {
            let value = argument.value();
            let text = match copy_for(self.at, callee, name, position, argument) {
                None => self.scalar(value)?,
                Some(Copy::Expression) => self.copy_of(value)?.0,
                Some(Copy::Section) => {
                    if is_optional(candidates, position, argument) {
                        self.require_present(value)?;
                    }
                    let dummies: Vec<_> =
                        candidates.iter().filter_map(|each| each.dummy_for(position, argument)).collect();
                    self.contiguous(value, candidates, &dummies, &mut copies_out)?
                }
            };
            replacements.push((value.text.span(), text));
        }
        Ok((replacements, copies_out))
    }

    /// The name of a contiguous array that stands for a section during a call.
    fn contiguous(
        &mut self,
        expr: &'a Expr,
        candidates: &[Node<'a>],
        dummies: &[Entity<'a>],
        copies_out: &mut Vec<String>,
    ) -> Proof<String> {
        let all = |holds: fn(&Entity) -> bool| !dummies.is_empty() && dummies.iter().all(holds);
        let designator = self.at.designator(expr)?;
        let variable = &designator.parts[0].entity;
        let place = Place::new(self.at, &designator, self.spelling);
        let is_input = |entity: &Entity| entity.has(Attributes::IN) && !entity.has(Attributes::OUT);
        let is_read_only =
            all(|dummy| dummy.has(Attributes::VALUE) || dummy.has(Attributes::IN) && !dummy.has(Attributes::OUT))
                || variable.has(Attributes::PARAMETER)
                || (is_input(variable) && !place.is_through_pointer());
        // The call may change the variables in the subscripts.
        let outer = std::mem::replace(&mut self.subscripts_may_change, !is_read_only);
        let (section, own) = (self.section(expr)?, self.type_of(expr)?);
        self.subscripts_may_change = outer;
        let mut source = section.operand();
        if let ([dummy], [extent]) = (dummies, &source.shape[..])
            && extent.value().is_none()
            && let [(_, declared)] = &dummy.dimensions_at(self.at, "", self.spelling)[..]
            && declared.value().is_some()
            && !declared.form.terms.keys().any(|term| term.starts_with("size("))
        {
            source.shape = vec![declared.clone()];
        }
        let is_unshared = is_read_only || all(|dummy| dummy.has(Attributes::OUT) && !dummy.has(Attributes::IN));
        let can_copy =
            is_unshared || (!candidates.is_empty() && candidates.iter().all(|&each| works_alone(self.at, each)));
        let (name, copy, needs_copy) =
            match section.is_strided() || (can_copy && constant_size(&source.shape).is_some_and(|size| size <= 64)) {
                true => self.store(&own, &source).map(|(name, copy)| (name, copy, None))?,
                false => self.view(expr, &section, &place, &own).map(|(name, copy, test)| (name, copy, Some(test)))?,
            };
        if !is_read_only {
            let needs_copy = needs_copy.map(Operand::scalar);
            let copy_out = |code: &mut Self| code.masked(needs_copy.as_ref(), &[], |code| code.copy(&source, &copy));
            copies_out.extend(self.capture(copy_out)?);
        }
        Ok(name)
    }

    /// A pointer to the section itself if its elements turn out to be adjacent, and else to a copy. Gives the
    /// pointer, the copy, and the variable that says whether the copy is used.
    fn view(
        &mut self,
        expr: &Expr,
        section: &Rc<Section<'a>>,
        place: &Place<'a>,
        own: &Type<'a>,
    ) -> Proof<(String, Operand<'a>, String)> {
        let advice = || {
            reason!(
                "`{expr}` may not be contiguous: declare `{}` `contiguous`, or give the dummy an assumed shape",
                section.entity().name
            )
        };
        let unit = self.at.unit();
        let is_pure = ["pure", "elemental"]
            .iter()
            .any(|prefix| unit.has_prefix(prefix) || unit.host().is_some_and(|host| host.has_prefix(prefix)))
            || self.at.ancestors().any(|outer| matches!(outer.syntax(), Stmt::DoConcurrent(_)));
        let is_target = place.can_be_pointed_to();
        if is_pure || own.definition.is_some() || !(is_target || self.spelling == Spelling::NamesOrValues) {
            return Err(advice());
        }
        let (type_text, shape) = (own.declaration(self.at)?, &section.shape);
        let (first, spans) = section.addresses(self)?;
        let mut stride = Bound::term(format!("(storage_size({expr})/8)"), None);
        let gaps = spans.iter().zip(shape).map(|(span, extent)| {
            let gap = format!("{span} /= {}", (extent.clone() + -1).times(&stride));
            stride = stride.times(extent);
            gap
        });
        let gaps = gaps.collect_vec().join(" .or. ");
        let needs_copy = self.keep("gaps", &Type::new(Category::Logical), &gaps)?;
        let rows = self.keep_integer("0")?;
        self.line(format!("if ({needs_copy}) {rows} = {}", shape[0]));
        let copy = self.array(format!("{type_text}, target"), &[&[rows], &shape[1..]].concat())?;
        let pointer = self.name("p");
        self.declare(
            format!("{type_text}, pointer, contiguous"),
            format!("{pointer}({})", vec![":"; shape.len()].join(", ")),
        );
        self.line(format!("if ({needs_copy}) then\n{pointer} => {copy}"));
        let copy = Operand::named(copy, shape.clone());
        self.copy(&copy, &section.operand())?;
        self.line("else");
        let [c_ptr, c_loc, c_f_pointer, address, bits, extents] =
            ["ptr", "loc", "point", "address", "bits", "shape"].map(|stem| self.name(stem));
        let sizes = shape
            .iter()
            .enumerate()
            .map(|(at, extent)| format!("{extents}({}) = {}", at + 1, extent.count()))
            .join("\n");
        // `c_loc` takes only a target, and `transfer` calls the runtime, so the address is stored as an integer.
        let aim = match is_target {
            true => format!("{address} = {c_loc}({})", section.element(self, &vec![0.into(); shape.len()])?.0),
            false => format!("call {c_f_pointer}({c_loc}({address}), {bits})\n{bits} = {first}"),
        };
        self.line(formatdoc! {"
            block
            use, intrinsic :: iso_c_binding, only: {c_ptr} => c_ptr, {c_loc} => c_loc, {c_f_pointer} => c_f_pointer
            type({c_ptr}), target :: {address}
            {punned}integer(8) :: {extents}({rank})
            {sizes}
            {aim}
            call {c_f_pointer}({address}, {pointer}, {extents})
            end block
            end if",
            rank = shape.len(),
            punned = if is_target { String::new() } else { format!("integer(8), pointer :: {bits}\n") },
        });
        Ok((pointer, copy, needs_copy))
    }
}

/// Whether a procedure cannot be sharing its argument with other threads through atomics or barriers.
fn works_alone(at: Node, procedure: Node) -> bool {
    let is_plain = |statement: Node| {
        statement.region().is_none_or(|region| region.has(Leaf::DeclareTarget))
            && !statement.effects().calls.iter().any(|call| call.callee.may_have_side_effects())
    };
    procedure.has_prefix("pure") || (super::reach::has_body(at, procedure) && procedure.inside().all(is_plain))
}
