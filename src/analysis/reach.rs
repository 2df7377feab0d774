//! What an expression can read, and what an assignment can change.

use super::effects::{Access, Call, CallKind, Mode};
use super::overlap::Place;
use super::sharing::Cause;
use crate::omp::{ClauseKind, Leaf};
use crate::sema::intrinsics::Intrinsic;
use crate::sema::{Attributes, Callee, Designator, Lookup, Node, Spelling};
use crate::syntax::{Construct, Expr, ExprKind, Stmt};

/// Whether flang evaluates it while compiling.
pub fn is_constant(at: Node, expr: &Expr) -> bool {
    let effects = at.effects_of(expr);
    let is_fixed = |access: &Access| match at.variable(access.name) {
        Ok(variable) if access.mode == Mode::Inquire => {
            access.designator.name().is_some() && variable.constant_bounds().is_some()
        }
        Ok(variable) => variable.has(Attributes::PARAMETER | Attributes::ENUMERATOR),
        Err(_) => at.macro_named(access.name).is_some(),
    };
    effects.calls.iter().all(|call| matches!(call.kind, CallKind::Intrinsic(_) | CallKind::Constructor))
        && effects.accesses.iter().all(is_fixed)
}

pub fn has_implied_do(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::ImpliedDo(..)) || expr.children().into_iter().any(has_implied_do)
}

/// Whether evaluating an expression may read a place.
pub fn may_read(at: Node, expr: &Expr, place: &Place) -> bool {
    let effects = at.effects_of(expr);
    // The index of an implied DO is not the variable of that name in the place's subscripts.
    let place = &if has_implied_do(expr) { place.without_subscripts() } else { place.clone() };
    let is_function = |name: &Expr| effects.calls.iter().any(|call| std::ptr::eq(call.name, name));
    let reads =
        effects.accesses.iter().filter(|access| access.mode != Mode::Inquire && !is_function(access.designator));
    reads.into_iter().any(|access| match at.designator(access.designator) {
        Ok(read) => place.overlaps(&Place::new(at, &read, Spelling::NamesOnly)),
        Err(_) => {
            at.macro_named(access.name).is_none() && !matches!(at.lookup(access.name.lower()), Lookup::Library(_))
        }
    }) || effects.calls.iter().any(|call| call_may_reach(at, call, place))
}

pub fn call_may_reach(at: Node, call: &Call, place: &Place) -> bool {
    let candidates = at.candidates(call);
    call.is_procedure() && (candidates.is_empty() || candidates.iter().any(|&each| may_reach(each, place)))
}

/// Whether a procedure may read a place other than through the elements that it is given.
pub fn may_reach(procedure: Node, place: &Place) -> bool {
    let is_closed = |statement: Node| {
        let effects = statement.effects();
        let is_own = |access: &Access| {
            statement.designator(access.designator).is_ok_and(|read| {
                let read = Place::new(statement, &read, Spelling::NamesOnly);
                !read.can_be_pointed_to() && !place.without_subscripts().overlaps(&read)
            })
        };
        !matches!(statement.syntax(), Stmt::Opaque) && !effects.calls_procedure() && effects.accesses.iter().all(is_own)
    };
    place.is_visible_to(procedure) && !(procedure.has_body() && procedure.inside().all(is_closed))
}

/// Whether assigning to a whole allocatable may allocate it. OpenMP forbids that for a variable that a kernel
/// maps, unless the kernel also deallocates it.
pub fn may_reallocate(at: Node, target: &Designator, value: &Expr) -> bool {
    let (variable, base) = (&target.parts[0].entity, &target.parts[0].name.text);
    let name = base.lower();
    let is_mapped = at.enclosing_regions().find(|region| region.has(Leaf::Target)).is_some_and(|kernel| {
        let is_outer = kernel.node.variable(base).is_ok_and(|outer| outer == *variable)
            && at.copies(base).iter().all(|copy| copy.cause == Cause::Declaration);
        let is_freed = |node: Node| node.mentions(name) && (node.mentions("deallocate") || node.mentions("move_alloc"));
        let may_be_resident = variable.scope.opens(Construct::Module) && !kernel.directive.lists(ClauseKind::Map, name);
        is_outer && !may_be_resident && !at.span_of(kernel.contents()).any(is_freed)
    });
    !is_mapped && !has_operand(at, value, target)
}

/// Whether an elementwise expression has a whole variable as an operand, and so has its shape.
fn has_operand(at: Node, expr: &Expr, whole: &Designator) -> bool {
    match &expr.kind {
        ExprKind::Name | ExprKind::Member(..) => expr.text.compact() == whole.last().name.text.compact(),
        ExprKind::Unary(..) | ExprKind::Binary(..) | ExprKind::Paren(_) => {
            expr.children().into_iter().any(|part| has_operand(at, part, whole))
        }
        ExprKind::Apply(name, arguments) => {
            matches!(at.callee(name, arguments), Some(Callee::Intrinsic(Intrinsic::Elemental)))
                && arguments.iter().any(|argument| has_operand(at, argument.value(), whole))
        }
        _ => false,
    }
}
