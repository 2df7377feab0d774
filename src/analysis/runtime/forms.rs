//! The forms of expression for which flang calls its runtime or makes a copy.

use crate::analysis::reach::is_constant;
use crate::sema::intrinsics::{Intrinsic, intrinsic};
use crate::sema::{Attributes, Callee, Designator, Entity, Lookup, Node};
use crate::syntax::{Category, Expr, ExprKind};

/// Why an argument cannot be passed where it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArgumentCopy {
    Expression,
    Section,
}

/// `None` if flang passes the argument in place, or if that is not known.
pub fn copy_for(at: Node, callee: &Callee, name: &Expr, position: usize, argument: &Expr) -> Option<ArgumentCopy> {
    let value = argument.value();
    if at.rank_of(value).ok()? == 0 {
        return None;
    }
    let Ok(designator) = at.designator(value) else {
        let is_function_result = match &value.kind {
            ExprKind::Apply(inner, arguments) => at
                .callee(inner, arguments)
                .is_some_and(|callee| matches!(callee, Callee::Procedures(_)) && !callee.may_be_elemental()),
            _ => false,
        };
        return (!is_function_result).then_some(ArgumentCopy::Expression);
    };
    if callee.is_elemental_procedure() {
        return None;
    }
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
        true => Some(ArgumentCopy::Expression),
        false => (!designator.is_simply_contiguous(at) && expects_contiguous()).then_some(ArgumentCopy::Section),
    }
}

fn is_external(at: Node, name: &str) -> bool {
    matches!(at.lookup(name), Lookup::Found(entity) if entity.has(Attributes::EXTERNAL) && entity.symbol.type_spec.is_none())
}

/// Whether it is an array that has to be computed, and is no function's result.
pub fn is_array_value(at: Node, expr: &Expr) -> bool {
    copy_for(at, &Callee::Constructor, expr, 0, expr) == Some(ArgumentCopy::Expression)
}

/// For a constructor that is one implied DO over one scalar without side effects: that loop, and the scalar.
pub fn single_loop<'e>(at: Node, constructor: &'e Expr) -> Option<(&'e Expr, &'e Expr)> {
    let [sequence @ Expr { kind: ExprKind::ImpliedDo(items, _), .. }] = constructor.children()[..] else { return None };
    let [value] = &items[..] else { return None };
    let is_pure = !at.effects_of(value).may_have_side_effects();
    (is_pure && at.is_scalar(value) == Ok(true)).then_some((sequence, value))
}

/// Whether flang calls the runtime to assign a scalar of this type, where it would otherwise copy the bytes.
pub fn is_compound(definition: Node) -> bool {
    let is_deep = |component: &Entity| {
        component.has(Attributes::ALLOCATABLE)
            || (!component.has(Attributes::POINTER) && component.category() == Ok(Category::Derived))
    };
    matches!(definition.parent_type(), Ok(Some(_)))
        || definition.own_components().is_ok_and(|all| all.iter().any(is_deep))
}

pub fn is_real_remainder(at: Node, expr: &Expr) -> bool {
    let ExprKind::Apply(function, _) = &expr.kind else { return false };
    function.name().is_some_and(|name| matches!(name, "mod" | "modulo" | "amod" | "dmod") && at.is_intrinsic(name))
        && at.type_of(expr).is_ok_and(|own| own.category == Category::Real)
        && !is_constant(at, expr)
}

/// Whether a lower-case name is that of a transformational intrinsic that becomes loops.
pub fn is_lowered(name: &str) -> bool {
    intrinsic(name) == Some(Intrinsic::Transformational)
        && !matches!(name, "null" | "pack" | "unpack" | "repeat" | "transfer" | "trim")
        && !name.starts_with("selected_")
}

/// Whether it is a defined assignment of scalars, for which flang has the runtime copy the right side.
pub fn copies_right_side(at: Node, target: &Expr, value: &Expr) -> bool {
    let is_compound_scalar = |source: Designator| {
        source.rank(at) == Ok(0) && source.last().entity.derived_type().ok().flatten().is_some_and(is_compound)
    };
    at.effects().calls.iter().any(|call| call.is_operation() && std::ptr::eq(call.name, target))
        && at.designator(value).is_ok_and(is_compound_scalar)
        && at.is_scalar(target) == Ok(true)
        && at.defined_operation(target, Some(value)).is_some_and(|specifics| !specifics.is_empty())
}
