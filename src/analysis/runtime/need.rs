//! What flang 22 makes of a statement on the device.

use super::forms::{
    ArgumentCopy, copies_right_side, copy_for, is_array_value, is_compound, is_lowered, is_real_remainder, single_loop,
};
use crate::analysis::effects::{Call, CallKind, Mode};
use crate::analysis::overlap::Place;
use crate::analysis::reach::is_constant;
use crate::analysis::sharing::Cause;
use crate::sema::intrinsics::Intrinsic;
use crate::sema::{Attributes, Callee, Designator, Node, ReducingCall, Spelling};
use crate::syntax::{Category, Expr, ExprKind, Stmt};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    #[default]
    Nothing,
    /// The runtime, but only at `-O0`.
    Unoptimised,
    /// The heap, unless flang or LLVM is cleverer than is assumed here.
    Heap,
    /// The runtime, with the same proviso.
    MaybeRuntime,
    Runtime,
}

/// The most that any part of a statement needs.
pub struct Survey<'a> {
    at: Node<'a>,
    pub need: Need,
    /// The part that needs it.
    pub culprit: String,
}

impl<'a> Survey<'a> {
    /// For a WHERE or FORALL construct, of all that it holds.
    pub fn new(at: Node<'a>, statement: &'a Stmt) -> Self {
        let mut survey = Self { at, need: Need::Nothing, culprit: String::new() };
        match statement {
            Stmt::Assignment { target, value } => survey.assignment(target, value),
            Stmt::Where { action, .. } | Stmt::Forall { action, .. } => {
                survey.masked(action.is_none());
            }
            Stmt::Call { callee: name, arguments } => {
                survey.call(&at.subroutine(name), name, arguments, false);
            }
            Stmt::Association(pairs) => {
                for (_, selector) in pairs {
                    if is_array_value(at, selector) {
                        survey.note(Need::Heap, || format!("`{selector}`"));
                    }
                    survey.expr(selector, false);
                }
            }
            _ => header_parts(statement).into_iter().for_each(|part| survey.expr(part, false)),
        }
        survey
    }

    fn note(&mut self, need: Need, culprit: impl FnOnce() -> String) {
        if need > self.need {
            (self.need, self.culprit) = (need, culprit());
        }
    }

    fn assignment(&mut self, target: &'a Expr, value: &'a Expr) {
        let at = self.at;
        let Ok(designator) = at.designator(target) else { return };
        let (entity, is_array) = (&designator.last().entity, designator.rank(at).is_ok_and(|rank| rank > 0));
        self.expr(target, is_array);
        self.expr(value, is_array);
        let category = entity.category();
        let is_trivial = !matches!(category, Ok(Category::Derived | Category::Polymorphic | Category::Character));
        let is_allocatable = designator.whole().is_some_and(|whole| whole.has(Attributes::ALLOCATABLE));
        let is_intrinsic = || {
            let mut definition = entity.derived_type().into_iter().flatten();
            category == Ok(Category::Character) || definition.any(|own| at.require_intrinsic_assignment(own).is_ok())
        };
        let is_deep = || entity.derived_type().ok().flatten().is_some_and(is_compound);
        let need = match is_array {
            _ if copies_right_side(at, target, value) => Need::MaybeRuntime,
            _ if !is_trivial && (is_array || is_allocatable || is_deep()) && is_intrinsic() => Need::Runtime,
            _ if !is_trivial => Need::Nothing,
            _ if is_allocatable && at.rank_of(value).is_ok_and(|rank| is_array == (rank > 0)) => Need::Runtime,
            true if self.flang_sees_overlap(target, &designator, value) => {
                if at.designator(value).is_ok() {
                    Need::MaybeRuntime
                } else {
                    Need::Heap
                }
            }
            // A named constant array must not get a subscript that varies.
            true if self.reads_constant_array(value) => Need::Nothing,
            true => Need::Unoptimised,
            false => Need::Nothing,
        };
        self.note(need, || format!("the assignment to `{target}`"));
    }

    fn reads_constant_array(&self, expr: &Expr) -> bool {
        self.at.effects_of(expr).accesses.iter().any(|access| {
            self.at.variable(access.name).is_ok_and(|variable| variable.has(Attributes::PARAMETER))
                && self.at.is_scalar(access.designator) == Ok(false)
        })
    }

    /// flang compares whole variables, apart from operands that are the target itself.
    fn flang_sees_overlap(&self, target: &Expr, designator: &Designator<'a, '_>, value: &Expr) -> bool {
        let at = self.at;
        let effects = at.effects_of(value);
        let is_elementwise = at.designator(value).is_err()
            && effects.calls.iter().all(|call| matches!(call.kind, CallKind::Intrinsic(Intrinsic::Elemental)));
        let written = Place::new(at, designator, Spelling::NamesOnly).without_subscripts();
        let mut reads = effects.accesses.iter().filter(|access| {
            let is_own = is_elementwise && access.designator.text.compact() == target.text.compact();
            access.mode != Mode::Inquire && !is_own && at.is_scalar(value) != Ok(true)
        });
        designator.has_vector_subscript(at)
            || reads.any(|access| {
                let Ok(read) = at.designator(access.designator) else { return false };
                let is_array = read.rank(at) != Ok(0);
                let read = Place::new(at, &read, Spelling::NamesOnly);
                let is_same_variable = target.base().is_some_and(|base| base.lower() == access.name.lower());
                written.overlaps(&read)
                    || (is_array && is_same_variable)
                    || (is_array && [&written, &read].into_iter().any(|own| is_opaque(at, own)))
            })
    }

    fn masked(&mut self, is_construct: bool) {
        let at = self.at;
        let inside = at.inside().filter(|_| is_construct);
        let effects: Vec<_> = [at].into_iter().chain(inside).map(Node::effects).collect();
        let accesses = effects.iter().flat_map(|own| &own.accesses).filter(|access| access.mode != Mode::Inquire);
        let places = accesses.filter_map(|access| {
            let place = Place::new(at, &at.designator(access.designator).ok()?, Spelling::NamesOnly);
            Some((access.mode, place.without_subscripts()))
        });
        let (writes, reads): (Vec<_>, Vec<_>) = places.partition(|(mode, _)| *mode == Mode::Write);
        let is_simple = at.enclosing_regions().next().is_none()
            && !effects.iter().flat_map(|own| &own.calls).any(|call| {
                !matches!(call.kind, CallKind::Intrinsic(Intrinsic::Elemental | Intrinsic::Inquiry))
                    || call.reference.is_some_and(|call| is_real_remainder(at, call))
            })
            && ![at]
                .into_iter()
                .chain(at.inside())
                .any(|node| ["[", "(/"].iter().any(|open| node.text().lower().contains(open)))
            && !writes.iter().any(|(_, write)| reads.iter().any(|(_, read)| write.overlaps(read)));
        let need = if is_simple { Need::Unoptimised } else { Need::Heap };
        self.note(need, || {
            format!("the {}", if at.action_text().lower().contains("forall") { "FORALL" } else { "WHERE" })
        });
    }

    /// `in_array`: the statement evaluates it for each element of an array.
    fn expr(&mut self, expr: &'a Expr, in_array: bool) {
        let at = self.at;
        let quoted = || format!("`{expr}`");
        match &expr.kind {
            ExprKind::Name | ExprKind::Literal(_) => {}
            ExprKind::Array(..) if is_constant(at, expr) => {}
            ExprKind::Array(_, items) => {
                self.note(if single_loop(at, expr).is_some() { Need::Unoptimised } else { Need::Heap }, quoted);
                items.iter().for_each(|item| self.expr(item, true));
            }
            ExprKind::Apply(name, arguments)
                if name.name().is_some()
                    && let Some(callee) = at.callee(name, arguments) =>
            {
                let need = match &callee {
                    Callee::Intrinsic(Intrinsic::Inquiry) if at.is_scalar(expr) != Ok(false) => return,
                    Callee::Intrinsic(Intrinsic::Inquiry) => Need::Heap,
                    Callee::Intrinsic(_) if in_array && is_real_remainder(at, expr) => Need::Runtime,
                    Callee::Intrinsic(_) if is_lowered(name.text.lower()) => {
                        self.transformation(name.text.lower(), arguments)
                    }
                    Callee::Constructor => Need::Runtime,
                    callee if in_array && callee.may_be_elemental() => {
                        if at.is_scalar(expr) == Ok(false) {
                            Need::Heap
                        } else {
                            Need::Nothing
                        }
                    }
                    _ => Need::Nothing,
                };
                if need != Need::Nothing && is_constant(at, expr) {
                    return;
                }
                self.note(need, quoted);
                self.call(&callee, name, arguments, in_array || (callee.is_intrinsic() && need != Need::Nothing));
            }
            ExprKind::Apply(name, arguments) => {
                self.expr(name, in_array);
                arguments.iter().for_each(|argument| self.expr(argument, in_array));
            }
            _ => {
                let calls =
                    || at.effects().calls.iter().any(Call::is_operation) && at.elemental_operation(expr).is_some();
                if in_array && calls() && at.is_scalar(expr) == Ok(false) {
                    self.note(Need::Heap, quoted);
                }
                expr.children().into_iter().for_each(|part| self.expr(part, in_array));
            }
        }
    }

    fn transformation(&self, name: &str, arguments: &[Expr]) -> Need {
        let is_computed = |argument: &Expr| is_array_value(self.at, argument.value());
        match name {
            "norm2" | "findloc" | "spread" | "iall" | "iany" | "iparity" | "parity" => Need::Runtime,
            "matmul" | "reshape" => Need::Heap,
            _ if self.reads_constant_array(arguments[0].value()) => Need::Nothing,
            _ if (name.starts_with("max") || name.starts_with("min")) && is_computed(&arguments[0]) => Need::Heap,
            _ if ReducingCall::new(self.at, name, arguments).is_some_and(|own| own.back.is_some()) => Need::Heap,
            _ => Need::Unoptimised,
        }
    }

    fn call(&mut self, callee: &Callee<'a>, name: &Expr, arguments: &'a [Expr], in_array: bool) {
        let is_elemental = callee.may_be_elemental();
        for (position, argument) in arguments.iter().enumerate() {
            let copy =
                (callee.is_procedure() && !is_elemental).then(|| copy_for(self.at, callee, name, position, argument));
            let need = match copy.flatten() {
                Some(ArgumentCopy::Section) => Need::Runtime,
                Some(ArgumentCopy::Expression) => Need::Heap,
                None => Need::Nothing,
            };
            self.note(need, || format!("the argument `{}`", argument.value()));
            self.expr(argument, in_array || need != Need::Nothing);
        }
    }
}

/// The expressions of a statement that is not an assignment, a call, a WHERE or a FORALL.
pub fn header_parts(statement: &Stmt) -> Vec<&Expr> {
    match statement {
        Stmt::If { condition: test, .. } | Stmt::SelectCase(test) | Stmt::DoWhile(Some(test)) => vec![test],
        Stmt::Branch(tests) | Stmt::Goto(tests) => tests.iter().collect(),
        Stmt::Do(counter) => counter.bounds().collect(),
        Stmt::PointerAssignment { target, value } => vec![target, value],
        _ => Vec::new(),
    }
}

/// Whether flang's alias analysis gives up on it, as it does in a kernel on private copies and on pointers.
fn is_opaque(at: Node, place: &Place) -> bool {
    let is_private = || at.copies(&place.variable().name).iter().any(|copy| matches!(copy.cause, Cause::Clause(_)));
    at.enclosing_regions().next().is_some() && (place.is_through_pointer() || is_private())
}
